; docs/languages.md explains the captures.

(impl_item !trait type: (_) @repeatable)
; `impl Pool<u8>` and `impl Pool<u16>` may each have a `new`.
(impl_item) @apart
((attribute_item) @condition (#match? @condition "^#.cfg\\("))

(use_declaration argument: (scoped_identifier name: (_) @imported))
(use_list [(identifier) @imported (scoped_identifier name: (_) @imported)])
((use_as_clause alias: (_) @imported) (#not-eq? @imported "_"))
((attribute_item) . (use_declaration) @repeatable)

(field_initializer_list [(field_initializer . field: (_) @key) (shorthand_field_initializer . (identifier) @key)]) @key.in
(struct_pattern (field_pattern name: (_) @key)) @key.in

(enum_variant name: (_) @number.name value: (_) @number @unique)
(const_item name: (_) @number.name value: [(integer_literal) (string_literal) (binary_expression)] @number)
