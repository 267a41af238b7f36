; Added to ecma/uses.scm, for TSX too.

(type_identifier) @name
(nested_type_identifier module: (_) @access.object name: (_) @access.member) @access
(type_annotation (_) @through.inner) @through
(generic_type name: (_) @through.inner) @through
(non_null_expression (_) @through.inner) @through
(variable_declarator type: (_) @expected.type value: (call_expression) @expected)
((union_type . (_) @holder.inner . (literal_type) @_other .) @holder (#any-of? @_other "null" "undefined"))
((generic_type name: (_) @_type type_arguments: (_ . (_) @wrapper.inner)) @wrapper
  (#any-of? @_type "Array" "Iterable" "Promise" "ReadonlyArray" "ReadonlySet" "Set"))
(array_type (_) @wrapper.inner) @wrapper
(readonly_type (_) @through.inner) @through
((subscript_expression object: (_) @unwrap.inner index: (_) @_index) @unwrap (#not-match? @_index "^['\"`]"))
(as_expression (_) @cast.type .) @cast
(for_in_statement left: (identifier) @local operator: "of" right: (_) @local.inside)
; An async function may return a promise or what it holds.
((function_declaration return_type: (_) @function.type) @function (#not-match? @function.type "Promise"))
((method_definition return_type: (_) @function.type) @function (#not-match? @function.type "Promise"))
[(function_declaration) (function_expression) (generator_function) (generator_function_declaration) (arrow_function) (method_definition)] @function
(return_statement (call_expression) @returned)
((comment) @excuse (#match? @excuse "@ts-(expect-error|ignore)"))

[(function_signature) (method_signature) (abstract_method_signature) (function_type) (call_signature)] @scope
(required_parameter pattern: (identifier) @local type: (_)? @local.type)
(optional_parameter pattern: (identifier) @local type: (_)? @local.type)
(required_parameter
  pattern: (_ [(shorthand_property_identifier_pattern) @picked (pair_pattern key: (property_identifier) @picked)])
  type: (_) @picked.type)
(type_parameter name: (_) @local)
[
  (interface_declaration name: (_) @hoisted) (type_alias_declaration name: (_) @hoisted)
  (enum_declaration name: (_) @hoisted) (abstract_class_declaration name: (_) @hoisted)
]
(abstract_class_declaration name: (_) @owner.type) @owner

[(function_declaration name: (_) @shape return_type: (_) @shape.type) (function_signature name: (_) @shape return_type: (_) @shape.type)]
(class_body (_ name: (_) @shape return_type: (_) @shape.type))
(object (_ name: (_) @shape return_type: (_) @shape.type))
(variable_declarator name: (identifier) @shape value: (_ return_type: (_) @shape.type))
(variable_declarator name: (identifier) @local @shape type: (_) @local.type @shape.type @shape.declared)
(function_signature name: (_) @shape parameters: (_) @shape.parameters)
(method_signature name: (_) @shape parameters: (_) @shape.parameters return_type: (_)? @shape.type)
(class_body (_ name: (_) @shape value: [(_ parameters: (_) @shape.parameters) (new_expression) @shape.value]))
(class_body (_ name: (_) @shape type: (_) @shape.type @shape.declared))
(property_signature name: (_) @shape type: (_) @shape.type)
((class_body (_ (accessibility_modifier) @_word name: (_) @private)) (#eq? @_word "private"))
(export_statement declaration: (ambient_declaration) @exported)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_)? @field.type)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field)

(required_parameter pattern: [(identifier) (object_pattern) (array_pattern)] @parameter.name type: (_)? @parameter.type) @parameter
(required_parameter value: (_)) @optional
(optional_parameter pattern: (_) @parameter.name type: (_)? @parameter.type) @parameter @optional
(required_parameter pattern: (rest_pattern)) @rest

; The props of a component.
(formal_parameters . (_ type: (_) @props.type)) @props
(formal_parameters . (_ type: (_ (object_type (_ name: (property_identifier) @props.member))))) @props
((variable_declarator name: (_) @props type: (_ (generic_type name: (_) @_type type_arguments: (_ . (_) @props.type))))
  (#match? @_type "\\b(FC|FunctionComponent)$"))

(class_declaration name: (_) @shape (class_heritage (extends_clause value: (_) @shape.base)))
(abstract_class_declaration name: (_) @shape (class_heritage (extends_clause value: (_) @shape.base)))
(interface_declaration name: (_) @shape (extends_type_clause type: (_) @shape.base))
(interface_declaration name: (_) @shape body: (interface_body (index_signature) @shape.base))

(abstract_method_signature name: (_) @required)
(interface_body (_ name: (property_identifier) @required))
(type_alias_declaration value: (object_type (_ name: (property_identifier) @required)))
[(interface_body (_ name: (_) @excused "?")) (object_type (_ name: (_) @excused "?"))]
(class_declaration (class_heritage . (implements_clause (_) @implementation.of))) @implementation
(class_declaration (class_heritage (extends_clause value: (_) @implementation.of))) @implementation
(override_modifier) @override

; Object literals, and the types that they must fit.
(variable_declarator value: (as_expression (object (pair key: (property_identifier) @key))))
(variable_declarator type: (_) @object.type value: (object) @object)
(satisfies_expression . (object) @object (_) @object.type)
(return_statement (object) @object @returned)
(call_expression function: (_) @object.callee arguments: (_ . (object) @object))
(pair key: (property_identifier) @keyword.name) @keyword
(object [(shorthand_property_identifier) @keyword @keyword.name (method_definition name: (_) @keyword.name) @keyword])
(pair key: [(string) (number) (computed_property_name)]) @spread
