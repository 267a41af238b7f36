; docs/languages.md explains the captures.

; References

(identifier) @name
(member_access_expression expression: ["this" @self "base" @base])
(member_access_expression expression: _ @access.object name: [(identifier) @access.member (generic_name . (identifier) @access.member)]) @access
(conditional_access_expression condition: (_) @access.object (member_binding_expression name: (identifier) @access.member)) @access
(qualified_name qualifier: (_) @access.object name: [(identifier) @access.member (generic_name . (identifier) @access.member)]) @access
(generic_name . (identifier) @through.inner) @through
(nullable_type type: (_) @through.inner) @through
(parenthesized_expression . (_) @through.inner .) @through
((generic_name . (identifier) @_type (type_argument_list . (_) @wrapper.inner)) @wrapper (#any-of? @_type "Task" "ValueTask"))
(await_expression (_) @unwrap.inner) @unwrap
(object_creation_expression type: (_) @picked.type initializer: (_ (assignment_expression left: (identifier) @picked)))
(initializer_expression (assignment_expression left: (identifier) @never_first))
[
  (using_directive) @opaque (namespace_declaration name: (_) @opaque) (file_scoped_namespace_declaration name: (_) @opaque)
  (argument name: (_) @opaque) (attribute_list) @opaque (query_expression) @opaque (with_expression) @opaque
  (anonymous_object_creation_expression) @opaque (property_pattern_clause) @opaque (tuple_element name: (_) @opaque)
  (labeled_statement (identifier) @opaque) (goto_statement) @opaque (preproc_if) @opaque
]
; The grammar reads only the first branch of an `#if`.
(preproc_else) @generated

; Calls

(invocation_expression function: (_) @call.callee arguments: (_) @call.arguments) @call
(object_creation_expression type: (_) @call.callee arguments: (_) @call.arguments) @call
(argument name: (_) @keyword.name (_) @keyword.value .) @keyword
(argument !name . (_) @through.inner .) @through

(integer_literal) @int
(real_literal) @float
(boolean_literal) @bool
(character_literal) @char
[(string_literal) (verbatim_string_literal)] @string

; Locals

[
  (method_declaration) (constructor_declaration) (operator_declaration) (conversion_operator_declaration)
  (indexer_declaration) (local_function_statement) (lambda_expression) (anonymous_method_expression) (block)
  (arrow_expression_clause) (for_statement) (foreach_statement) (catch_clause) (using_statement)
] @scope
(variable_declarator name: (_) @local)
(variable_declarator name: (_) @local "=" (_) @local.value)
((variable_declaration type: (_) @local.type (variable_declarator name: (_) @local)) (#not-eq? @local.type "var"))
(parameter type: (_)? @local.type name: (_) @local)
(foreach_statement type: (_) @local.type left: (identifier) @local)
(declaration_pattern type: (_) @local.type name: (_) @local)
(declaration_expression type: (_) @local.type name: (_) @local)
[
  (implicit_parameter) @local (parameter_list name: (_) @local) (catch_declaration name: (_) @local)
  (parenthesized_variable_designation name: (_) @local) (recursive_pattern name: (_) @local) (type_parameter name: (_) @local)
]
(local_function_statement name: (_) @hoisted)
(class_declaration name: (_) @owner.type) @owner
(struct_declaration name: (_) @owner.type) @owner
(record_declaration name: (_) @owner.type) @owner

; Shapes

(method_declaration returns: (_) @shape.type name: (_) @shape parameters: (_) @shape.parameters)
(constructor_declaration name: (_) @shape @constructor parameters: (_) @shape.parameters)
(property_declaration type: (_) @shape.type name: (_) @shape)
(field_declaration (variable_declaration type: (_) @shape.type (variable_declarator name: (_) @shape)))
(declaration_list (_ (parameter_list (parameter name: (_) @unlisted)) body: (declaration_list)))
((record_declaration name: (_) @shape (parameter_list) @shape.parameters !body))
(parameter type: (_)? @parameter.type name: (_) @parameter.name) @parameter
(parameter "=") @optional
(parameter_list "params") @rest
((declaration_list (_ (modifier) @_word name: (_) @private)) (#eq? @_word "private"))
((method_declaration (modifier) @override name: (_) @overriding) (#eq? @override "override"))
((method_declaration (modifier) @_word name: (_) @required) (#eq? @_word "abstract"))
(interface_declaration body: (_ (method_declaration name: (_) @required !body)))
; Another file may hold any member of a partial type.
((modifier) @open (#eq? @open "partial"))

((class_declaration name: (_) @shape (base_list (_) @shape.base)) (#not-match? @shape.base "^I[A-Z]|^\\("))
((class_declaration name: (_) @shape (base_list (_) @shape.mixin)) (#match? @shape.mixin "^I[A-Z]"))
(record_declaration name: (_) @shape (base_list (_) @shape.base))
(interface_declaration name: (_) @shape (base_list (_) @shape.base))
(class_declaration (base_list (_) @implementation.of)) @implementation
((class_declaration (base_list . (_) @_first . (_))) @incomplete (#not-match? @_first "^I[A-Z]"))
((class_declaration (modifier) @_word) @incomplete (#any-of? @_word "abstract" "partial"))
