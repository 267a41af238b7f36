; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(create_table (object_reference) @name (column_definitions)? @body @members) @table
(alter_table . (keyword_alter) (object_reference) @name) @members @impl
(column_definition name: (_) @name) @column
(create_view (object_reference) @name (keyword_as) @body) @table
(create_materialized_view (object_reference) @name (keyword_as) @body) @table
(create_index column: (_) @name) @index
(create_type (object_reference) @name) @type
(create_function (object_reference) @name (function_body)? @body) @function

; A schema is no part of a name, since most statements leave it out.
(object_reference name: (_) @core)

[(statement) (transaction) (add_column)] @open
[(comment) (marginalia)] @comment

[(program) (transaction) (column_definitions)] @list
