; docs/languages.md explains the captures.

(method_declaration name: (_) @overload parameters: (_) @overload.by)
(constructor_declaration name: (_) @overload parameters: (_) @overload.by)
(formal_parameter (modifiers)? @ignored name: (_) @ignored)
(spread_parameter (variable_declarator) @ignored)

(switch_block (_ (switch_label [(identifier) (decimal_integer_literal) (string_literal)] @key))) @key.in
(block (local_variable_declaration declarator: (_ name: (_) @key @local))) @key.in

(field_declaration declarator: (_ name: (_) @number.name value: [(decimal_integer_literal) (hex_integer_literal) (string_literal) (binary_expression)] @number))
(enum_constant name: (_) @number.name arguments: (_ . [(decimal_integer_literal) (hex_integer_literal) (string_literal)] @number))
