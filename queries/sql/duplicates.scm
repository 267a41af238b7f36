; docs/languages.md explains the captures.

(alter_table (object_reference) @repeatable)
; Neither of these fails the second time.
[(create_table (keyword_if)) (create_index (keyword_if)) (add_column (keyword_if)) (create_view (keyword_replace))] @redefinable
(create_function (object_reference) @overload (function_arguments) @overload.by)
(object_reference schema: (_) @overload.by name: (_) @overload)
