; docs/languages.md explains the captures.

(field (identifier) @number.name (field_number) @number @unique)
(map_field (identifier) @number.name (field_number) @number @unique)
(oneof_field (identifier) @number.name (field_number) @number @unique)
((enum_field (identifier) @number.name (int_lit) @number @unique) @_field (#not-match? @_field "=\\s*-"))
(reserved (ranges (range (int_lit) @number @unique)))
(extend) @apart
