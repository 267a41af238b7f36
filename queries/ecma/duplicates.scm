; What JavaScript and TypeScript share. docs/languages.md explains the captures.

(method_definition ["get" "set" "static"] @overload.by name: (_) @overload)
(variable_declaration (variable_declarator name: (_) @redefinable))

(import_clause (identifier) @imported)
(namespace_import (identifier) @imported)
(import_specifier (identifier) @imported .)

(object [(pair key: (_) @key) (shorthand_property_identifier) @key (method_definition . name: (_) @key)]) @key.in
(switch_body (switch_case value: (_) @key)) @key.in
(statement_block (lexical_declaration (variable_declarator name: (identifier) @key @local))) @key.in
(export_clause (export_specifier (identifier) @key .)) @key.in

(variable_declarator name: (identifier) @number.name value: [(number) (string) (binary_expression)] @number)
(pair key: (_) @number.name value: [(number) (string)] @number)
