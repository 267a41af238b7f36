; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(table . (_) @name . "]" . (_)? @body) @members @table
(table_array_element . (_) @name . "]]" . (_)? @body) @members @table
(pair . (_) @name (inline_table) @body @members) @key
(pair . (_) @name "=" @body) @key

(dotted_key (_) @part)
(comment) @comment

[(document) (table) (table_array_element) (array)] @list
