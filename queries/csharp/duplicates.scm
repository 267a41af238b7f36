; docs/languages.md explains the captures.

(method_declaration name: (_) @overload parameters: (_) @overload.by)
(method_declaration name: (_) @overload type_parameters: (_) @overload.by)
(method_declaration (explicit_interface_specifier) @overload.by name: (_) @overload)
(property_declaration (explicit_interface_specifier) @overload.by name: (_) @overload)
(constructor_declaration name: (_) @overload parameters: (_) @overload.by)
[(operator_declaration "operator" @overload) (conversion_operator_declaration "operator" @overload) (indexer_declaration "this" @overload)]
(declaration_list (_ name: (_) @overload (type_parameter_list) @overload.by))
(compilation_unit (_ name: (_) @overload (type_parameter_list) @overload.by))
(file_scoped_namespace_declaration (_ name: (_) @overload (type_parameter_list) @overload.by))
(parameter name: (_) @ignored)
([
  (class_declaration (modifier) @_word name: (_) @repeatable) (struct_declaration (modifier) @_word name: (_) @repeatable)
  (method_declaration (modifier) @_word name: (_) @repeatable)
] (#eq? @_word "partial"))
(namespace_declaration) @apart

(initializer_expression (assignment_expression left: (_) @key)) @key.in

(enum_member_declaration name: (_) @number.name value: (_) @number @unique)
(variable_declarator name: (_) @number.name [(integer_literal) (string_literal)] @number)
