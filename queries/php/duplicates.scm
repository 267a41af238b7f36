; docs/languages.md explains the captures.

[(if_statement) (else_clause) (else_if_clause)] @conditional
(namespace_definition) @apart
(namespace_use_clause [(qualified_name (name) @imported .) (name) @imported] .)

(array_creation_expression (array_element_initializer . (_) @key @redefinable "=>")) @key.in

(enum_case name: (_) @number.name value: (_) @number @unique)
(const_element . (name) @number.name [(integer) (string) (encapsed_string)] @number)
