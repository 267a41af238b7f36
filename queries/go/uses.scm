; docs/languages.md explains the captures.

; References

[(identifier) (type_identifier) (package_identifier)] @name
(selector_expression operand: (_) @access.object field: (_) @access.member) @access
(qualified_type package: (_) @access.object name: (_) @access.member) @access
(pointer_type (_) @through.inner) @through
(generic_type type: (_) @through.inner) @through
(unary_expression operator: "&" operand: (composite_literal) @through.inner) @through
(expression_list . (_) @through.inner .) @through
[(slice_type element: (_) @wrapper.inner) (array_type element: (_) @wrapper.inner) (map_type value: (_) @wrapper.inner)] @wrapper
(index_expression operand: (_) @unwrap.inner) @unwrap
(type_assertion_expression type: (_) @cast.type) @cast
(package_clause) @opaque
(keyed_element key: (literal_element (identifier) @opaque))

; Calls and struct literals

(call_expression function: (_) @call.callee arguments: (_) @call.arguments) @call
(composite_literal type: (_) @call.callee body: (_) @call.arguments) @call
(keyed_element key: (literal_element (identifier) @keyword.name) value: (literal_element (_) @keyword.value)) @keyword
(variadic_argument) @spread

(int_literal) @int
(float_literal) @float
[(true) (false)] @bool
[(interpreted_string_literal) (raw_string_literal)] @string
(unary_expression operator: "&") @reference
[(slice_type) (array_type) (map_type) (channel_type)] @composite
(composite_literal type: [(slice_type) (array_type) (map_type)] @literal.type) @literal
((call_expression function: (_) @_word arguments: (_ . (_) @literal.type)) @literal (#eq? @_word "make"))
(assignment_statement left: (_ . (identifier) @expected.variable .) operator: "=" right: (_ . (call_expression) @expected .))
(var_spec type: (_) @expected.type value: (expression_list . (call_expression) @expected .))
(short_var_declaration left: (_) @expected.targets right: (expression_list . (call_expression) @expected .))
(assignment_statement left: (_) @expected.targets right: (expression_list . (call_expression) @expected .))
[
  (function_declaration result: (_)? @function.type @function.results)
  (method_declaration result: (_)? @function.type @function.results)
  (func_literal)
] @function
(return_statement (expression_list . (call_expression) @returned .))

; Locals

[
  (function_declaration) (method_declaration) (func_literal) (function_type) (method_elem) (block)
  (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
  (expression_case) (type_case) (default_case) (communication_case)
] @scope
[(short_var_declaration) (var_spec) (range_clause)] @declaration
(short_var_declaration left: (expression_list (identifier) @local))
(short_var_declaration left: (expression_list . (identifier) @local) right: (_) @local.value)
(range_clause left: (_ . (_) . (identifier) @local) right: (_) @local.inside)
(var_spec name: (_) @local)
(var_spec . name: (_) @local @shape value: (_) @local.value @shape.value)
(var_spec name: (_) @local type: (_) @local.type)
(parameter_declaration name: (_) @local type: (_) @local.type)
[
  (variadic_parameter_declaration name: (_) @local) (const_spec (identifier) @local) (type_spec name: (_) @local)
  (type_alias name: (_) @local) (type_parameter_declaration name: (_) @local)
  (range_clause left: (expression_list (identifier) @local))
  (receive_statement left: (expression_list (identifier) @local))
  (type_switch_statement alias: (expression_list (identifier) @local))
]

; Imports

(import_declaration) @imports
(import_spec path: (_) @import.from) @import
(import_spec name: [(package_identifier) (blank_identifier)] @import.alias) @import
(import_spec name: (dot)) @import @glob

; Shapes

(function_declaration name: (_) @shape parameters: (_) @shape.parameters)
(function_declaration name: (_) @shape result: (_) @shape.type)
(method_declaration receiver: (_) @shape.receiver name: (_) @shape parameters: (_) @shape.parameters)
(method_declaration name: (_) @shape result: (_) @shape.type)
(method_elem name: (_) @shape @shape.receiver parameters: (_) @shape.parameters)
(method_elem name: (_) @shape result: (_) @shape.type)
(field_declaration name: (_) @shape type: (_) @shape.type)
(var_spec name: (_) @shape type: (_) @shape.type)
(type_spec name: (_) @shape type: (struct_type (field_declaration_list) @shape.parameters))
(type_spec name: (_) @shape type: (struct_type (field_declaration_list (field_declaration !name type: (_) @shape.base))))
(type_spec name: (_) @shape type: (interface_type (type_elem (_) @shape.base)))

(parameter_declaration type: (_) @parameter.type) @parameter
(parameter_declaration name: (_) @parameter.name) @parameter
(field_declaration name: (_) @parameter.name type: (_) @parameter.type) @parameter @optional @by_keyword
(field_declaration !name type: [(type_identifier) @parameter.name (qualified_type name: (_) @parameter.name)]) @parameter @optional @by_keyword
(field_declaration !name type: (generic_type)) @any_keyword
(variadic_parameter_declaration) @rest
; A result list is as long as its parameters.
(function_declaration result: (parameter_list) @several)
(method_declaration result: (parameter_list) @several)
(method_elem result: (parameter_list) @several)
(parameter_list . (parameter_declaration type: (_) @through.inner)) @through
