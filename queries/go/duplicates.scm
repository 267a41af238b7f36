; docs/languages.md explains the captures.

(package_clause (_) @package)
((comment) @file_condition (#match? @file_condition "^//go:build "))
((function_declaration name: (_) @repeatable) (#any-of? @repeatable "init" "_"))

(import_spec !name path: (_) @imported)
(literal_value (keyed_element key: (_) @key)) @key.in
(expression_switch_statement (expression_case value: (_ (_) @key))) @key.in

(const_spec name: (_) @number.name value: (_ . [(int_literal) (interpreted_string_literal) (binary_expression)] @number .))
