; docs/languages.md explains the captures.

; References

[(identifier) (type_identifier)] @name
(this) @self
(super) @base
(field_access object: (_) @access.object field: (identifier) @access.member) @access
(method_invocation object: (_) @access.object name: (_) @access.member) @access
(method_reference . (_) @access.object (identifier) @access.member .) @access
(scoped_type_identifier . (_) @access.object (type_identifier) @access.member .) @access
(scoped_identifier scope: (_) @access.object name: (_) @access.member) @access
(generic_type . (_) @through.inner) @through
(parenthesized_expression . (_) @through.inner .) @through
(cast_expression type: (_) @cast.type) @cast
[
  (package_declaration) @opaque (module_declaration) @opaque (element_value_pair key: (_) @opaque)
  (labeled_statement (identifier) @opaque) (break_statement) @opaque (continue_statement) @opaque
  (switch_label (identifier) @opaque)
]

; Calls

(method_invocation object: (_) arguments: (_) @call.arguments) @call
(method_invocation !object name: (_) @call.callee @never_local arguments: (_) @call.arguments) @call
(object_creation_expression type: (_) @call.callee arguments: (_) @call.arguments) @call
(explicit_constructor_invocation constructor: [(this) @self_type (super)] @call.callee arguments: (_) @call.arguments) @call

((decimal_integer_literal) @int (#not-match? @int "[lL]$"))
(decimal_floating_point_literal) @float
[(true) (false)] @bool
(character_literal) @char
(string_literal) @string
(local_variable_declaration type: (_) @expected.type declarator: (_ !dimensions value: (method_invocation) @expected))
(assignment_expression left: (identifier) @expected.variable operator: "=" right: (method_invocation) @expected)
(method_declaration type: (_) @function.type) @function
(lambda_expression) @function
(return_statement (method_invocation) @returned)

; Locals

[(method_declaration) (constructor_declaration) (lambda_expression) (block) (static_initializer)] @scope
[(for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)] @scope
(local_variable_declaration declarator: (_ name: (_) @local))
((local_variable_declaration type: (_) @local.type declarator: (_ name: (_) @local !dimensions)) (#not-eq? @local.type "var"))
(local_variable_declaration declarator: (_ name: (_) @local value: (_) @local.value))
(formal_parameter type: (_) @local.type name: (_) @local)
(enhanced_for_statement type: (_) @local.type name: (_) @local)
(resource type: (_) @local.type name: (_) @local)
(instanceof_expression right: (_) @local.type name: (_) @local)
[
  (spread_parameter (variable_declarator name: (_) @local)) (catch_formal_parameter name: (_) @local)
  (lambda_expression parameters: (identifier) @local) (inferred_parameters (_) @local)
  (type_pattern (identifier) @local) (record_pattern_component (identifier) @local) (type_parameter (type_identifier) @local)
]
[(class_declaration name: (_) @hoisted) (record_declaration name: (_) @hoisted)]
(class_declaration name: (_) @owner.type) @owner
(enum_declaration name: (_) @owner.type) @owner
(interface_declaration name: (_) @owner.type) @owner
(record_declaration name: (_) @owner.type) @owner
; An anonymous class may inherit any name, so its calls with nothing before them are not judged.
(object_creation_expression (class_body) @owner @inherits_unseen)

; Imports

(import_declaration) @imports
(import_declaration (scoped_identifier) @import @import.name .)
(import_declaration (scoped_identifier) @import.name (asterisk)) @import @glob
((import_declaration) @open_module (#match? @open_module "lombok"))

; Shapes

(method_declaration type: (_) @shape.type name: (_) @shape parameters: (_) @shape.parameters)
(constructor_declaration name: (_) @shape @constructor parameters: (_) @shape.parameters)
(compact_constructor_declaration name: (_) @shape @constructor)
(field_declaration type: (_) @shape.type declarator: (_ name: (_) @shape !dimensions))
(constant_declaration type: (_) @shape.type declarator: (_ name: (_) @shape))
(record_declaration name: (_) @shape parameters: (_ (formal_parameter name: (_) @unlisted)))
((record_declaration name: (_) @shape parameters: (_) @shape.parameters body: (_) @_body) (#not-match? @_body "\\bthis\\("))
(formal_parameter type: (_) @parameter.type name: (_) @parameter.name !dimensions) @parameter
(formal_parameter name: (_) @parameter.name dimensions: (_)) @parameter
(spread_parameter) @rest
((class_body (_ (modifiers) @_words [(identifier) @private (variable_declarator name: (_) @private)])) (#match? @_words "\\bprivate\\b"))
((method_declaration (modifiers) @override name: (_) @overriding) (#match? @override "@Override"))
((method_declaration (modifiers) @_words name: (_) @required) (#match? @_words "\\babstract\\b"))
(interface_body (method_declaration name: (_) @required !body))

(class_declaration name: (_) @shape superclass: (_ (_) @shape.base @implementation.of)) @implementation
(class_declaration name: (_) @shape interfaces: (_ (type_list (_) @shape.mixin @implementation.of))) @implementation
(enum_declaration name: (_) @shape interfaces: (_ (type_list (_) @shape.mixin)))
(record_declaration name: (_) @shape interfaces: (_ (type_list (_) @shape.mixin)))
(interface_declaration name: (_) @shape (extends_interfaces (type_list (_) @shape.base)))
(class_declaration superclass: (_) interfaces: (_)) @incomplete
((class_declaration (modifiers) @_words) @incomplete (#match? @_words "\\babstract\\b"))
