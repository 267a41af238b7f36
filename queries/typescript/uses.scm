; Added to ecma/uses.scm, for TSX too.

(type_identifier) @name
(nested_type_identifier module: (_) @access.object name: (_) @access.member) @access
(type_annotation (_) @through.inner) @through
(generic_type name: (_) @through.inner) @through
(non_null_expression (_) @through.inner) @through
(variable_declarator type: (_) @expected.type value: (call_expression) @expected)
(function_declaration return_type: (_) @expected.type body: (statement_block (return_statement (call_expression) @expected)))

[(function_signature) (method_signature) (abstract_method_signature) (function_type) (call_signature)] @scope
(required_parameter pattern: (identifier) @local)
(required_parameter pattern: (identifier) @local type: (_) @local.type)
(optional_parameter pattern: (identifier) @local)
(variable_declarator name: (identifier) @local type: (_) @local.type)
(type_parameter name: (_) @local)
[
  (interface_declaration name: (_) @hoisted) (type_alias_declaration name: (_) @hoisted)
  (enum_declaration name: (_) @hoisted) (abstract_class_declaration name: (_) @hoisted)
]
(abstract_class_declaration name: (_) @owner.type) @owner

(function_declaration name: (_) @shape return_type: (_) @shape.type)
(method_definition name: (_) @shape return_type: (_) @shape.type)
(variable_declarator name: (identifier) @shape value: (_ return_type: (_) @shape.type))
(variable_declarator name: (identifier) @shape type: (_) @shape.type)
[
  (function_signature name: (_) @shape parameters: (_) @shape.parameters return_type: (_)? @shape.type)
  (method_signature name: (_) @shape parameters: (_) @shape.parameters return_type: (_)? @shape.type)
  (abstract_method_signature name: (_) @shape parameters: (_) @shape.parameters return_type: (_)? @shape.type)
]
(public_field_definition name: (_) @shape value: (_ parameters: (_) @shape.parameters))
(public_field_definition name: (_) @shape type: (_) @shape.type)
(property_signature name: (_) @shape type: (_) @shape.type)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_)? @field.type)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field)

(required_parameter pattern: [(identifier) (object_pattern) (array_pattern)] @parameter.name type: (_)? @parameter.type) @parameter
(required_parameter value: (_)) @optional
(optional_parameter pattern: (_) @parameter.name type: (_)? @parameter.type) @parameter @optional
(required_parameter pattern: (rest_pattern)) @rest

(class_declaration name: (_) @shape (class_heritage (extends_clause value: (_) @shape.base)))
(abstract_class_declaration name: (_) @shape (class_heritage (extends_clause value: (_) @shape.base)))
(interface_declaration name: (_) @shape (extends_type_clause type: (_) @shape.base))
(interface_declaration name: (_) @shape body: (interface_body (index_signature) @shape.base))

(abstract_method_signature name: (_) @required)
(interface_body [(method_signature name: (_) @required) (property_signature name: (_) @required)])
(interface_body [(method_signature name: (_) @excused "?") (property_signature name: (_) @excused "?")])
(class_declaration (class_heritage . (implements_clause (_) @implementation.of))) @implementation
(class_declaration (class_heritage (extends_clause value: (_) @implementation.of))) @implementation
