; docs/languages.md explains the captures.

; Each `[[name]]` starts another table of that name.
(table_array_element . (_) @repeatable)
(table_array_element (pair . (_) @key)) @key.in
