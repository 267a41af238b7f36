; docs/languages.md explains the captures.

; References

[(identifier) (type_identifier)] @name
[(super) (crate)] @name
(scoped_identifier path: [(self) @name (_)] @access.object name: (_) @access.member) @access
(scoped_type_identifier path: [(self) @name (_)] @access.object name: (_) @access.member) @access
(field_expression value: [(self) @self (_)] @access.object field: (field_identifier) @access.member) @access
((type_identifier) @self_type (#eq? @self_type "Self"))
((identifier) @self_type (#eq? @self_type "Self"))
(generic_type type: (_) @through.inner) @through
(generic_type_with_turbofish type: (_) @through.inner) @through
(generic_function function: (_) @through.inner) @through
(reference_type type: (_) @through.inner) @through
(dynamic_type trait: (_) @through.inner) @through
(abstract_type trait: (_) @through.inner) @through
((generic_type type: (_) @_type type_arguments: (_ . (_) @holder.inner)) @holder (#match? @_type "\\b(Arc|Box|Rc)$"))
((generic_type type: (_) @_type type_arguments: (_ . (_) @wrapper.inner)) @wrapper (#match? @_type "\\b(Option|Result|Vec|VecDeque)$"))
(array_type element: (_) @wrapper.inner) @wrapper
(reference_expression value: (_) @through.inner) @through
((index_expression . (_) @unwrap.inner . (_) @_index) @unwrap (#not-match? @_index "\\.\\.|range"))
(try_expression (_) @unwrap.inner) @unwrap
(await_expression (_) @unwrap.inner @awaited) @unwrap

[(token_tree) (macro_definition) (attribute_item) (inner_attribute_item) (lifetime) (label)] @opaque
(macro_invocation macro: (_) @opaque)
(type_binding name: (_) @opaque)
(visibility_modifier) @opaque
; A macro among items may define any name that it is given.
(source_file (macro_invocation (token_tree) @generated))
(source_file (expression_statement (macro_invocation (token_tree) @generated)))
(declaration_list (macro_invocation (token_tree) @generated))
((macro_invocation macro: (_) @open_module) (#eq? @open_module "include"))

; Calls, and the literals and patterns that must list a type's fields

(call_expression function: (_) @call.callee arguments: (_) @call.arguments) @call
(struct_expression name: (_) @call.callee body: (_) @call.arguments) @call
(struct_pattern type: (_) @call.callee) @call
(tuple_struct_pattern type: (_) @call.callee) @call
(field_initializer field: (field_identifier) @keyword.name value: (_) @keyword.value) @keyword
(shorthand_field_initializer (identifier) @keyword.name @keyword.value) @keyword
(field_pattern name: (_) @keyword.name) @keyword
(tuple_struct_pattern "_" @argument)
[(match_pattern . (scoped_identifier) @unit) (or_pattern (scoped_identifier) @unit) (let_condition pattern: (scoped_identifier) @unit)]
(match_block (match_arm pattern: (_) @match.case)) @match
[(match_pattern) (or_pattern) (reference_pattern)] @alternatives
(match_pattern condition: (_) @guard)
[(base_field_initializer) (remaining_field_pattern)] @spread

((integer_literal) @int (#not-match? @int "^[0-9_]+f"))
(float_literal) @float
(boolean_literal) @bool
((char_literal) @char (#not-match? @char "^b"))
[(string_literal) (raw_string_literal) (reference_expression)] @reference
(let_declaration type: (_) @expected.type value: (call_expression) @expected)
(let_declaration pattern: (tuple_pattern) @expected.targets value: (call_expression) @expected (#not-match? @expected.targets "\\.\\.|\\b_\\b"))
(tuple_type (_) @tuple.element) @tuple
(function_item return_type: (_)? @function.type) @function
[(closure_expression) (async_block)] @function
(function_item body: (block (call_expression) @returned .))
(return_expression (call_expression) @returned)
[(expression_statement (call_expression) @unawaited) (let_declaration value: (call_expression) @unawaited)]

; Locals

[
  (function_item) (function_signature_item) (closure_expression) (block) (match_arm)
  (if_expression) (while_expression) (for_expression)
] @scope
[(let_declaration) (let_condition)] @declaration
(let_declaration pattern: (identifier) @local type: (_)? @local.type value: (_)? @local.value)
(parameter pattern: (identifier) @local type: (_) @local.type)
(let_condition pattern: (identifier) @local)
(for_expression pattern: (identifier) @local value: (_) @local.inside)
([
  (let_condition pattern: (_ type: (_) @_variant . (identifier) @local .) value: (_) @local.inside)
  (let_declaration pattern: (_ type: (_) @_variant . (identifier) @local .) value: (_) @local.inside)
] (#any-of? @_variant "Some" "Ok") (#match? @local "^[a-z_]"))
(struct_pattern type: (_) @local.owner (_ name: (shorthand_field_identifier) @local))
(closure_parameters (identifier) @local)
(shorthand_field_identifier) @local
(type_parameter name: (_) @local bounds: (trait_bounds . (_) @local.bound)?)
(const_parameter name: (_) @local)
([
  (match_pattern . (identifier) @local) (or_pattern (identifier) @local) (tuple_pattern (identifier) @local)
  (slice_pattern (identifier) @local) (mut_pattern (identifier) @local) (ref_pattern (identifier) @local)
  (reference_pattern (identifier) @local) (captured_pattern (identifier) @local)
  (field_pattern (identifier) @local) (tuple_struct_pattern "(" (identifier) @local)
] (#match? @local "^[a-z_]"))
(block [
  (function_item name: (_) @hoisted) (struct_item name: (_) @hoisted) (enum_item name: (_) @hoisted)
  (type_item name: (_) @hoisted) (trait_item name: (_) @hoisted) (const_item name: (_) @hoisted)
  (static_item name: (_) @hoisted) (mod_item name: (_) @hoisted)
])
(impl_item type: (_) @owner.type) @owner
(trait_item name: (_) @owner.type) @owner

; Imports

(use_declaration) @imports
(scoped_use_list path: (_) @imports.prefix) @imports
(use_declaration argument: [(identifier) (scoped_identifier)] @import @import.name)
(use_list [(identifier) (scoped_identifier) (self)] @import @import.name)
(use_as_clause path: (_) @import.name alias: (_) @import.alias) @import
(use_wildcard (_)? @import.name) @import @glob
((use_wildcard) @variants (#match? @variants "\\b[A-Z]\\w*::\\*$"))
(mod_item name: (_) @submodule !body)

; Shapes

(function_item name: (_) @shape @needs_receiver parameters: (_) @shape.parameters return_type: (_)? @shape.type)
(function_signature_item name: (_) @shape @required @needs_receiver parameters: (_) @shape.parameters return_type: (_)? @shape.type)
[(function_item (function_modifiers "async") name: (_) @async) (function_signature_item (function_modifiers "async") name: (_) @async)]
(trait_item name: (_) @shape bounds: (trait_bounds (_) @shape.mixin))
(attribute_item) @attribute
(associated_type name: (_) @required)
(enum_variant name: (_) @required)
((enum_variant_list (attribute_item) @_attribute . (enum_variant name: (_) @excused)) (#match? @_attribute "^#.cfg\\("))
(const_item name: (_) @required !value)
(const_item name: (_) @shape type: (_) @shape.type)
(static_item name: (_) @shape type: (_) @shape.type)
(field_declaration name: (_) @shape type: (_) @shape.type)
(struct_item name: (_) @shape body: (_) @shape.parameters)
(enum_variant name: (_) @shape body: (_) @shape.parameters)
[(struct_item name: (_) @shape @bare !body) (enum_variant name: (_) @shape @bare !body)]

(parameter pattern: (_) @parameter.name type: (_) @parameter.type) @parameter
(field_declaration name: (_) @parameter.name type: (_) @parameter.type) @parameter @by_keyword
(ordered_field_declaration_list type: (_) @parameter @parameter.type)
[(self_parameter) (parameter pattern: (self))] @receiver
(variadic_parameter) @rest
; What a `cfg` leaves out cannot be required.
((field_declaration_list (attribute_item (attribute (identifier) @_word)) . (field_declaration) @optional)
  (#eq? @_word "cfg"))
((parameters (attribute_item (attribute (identifier) @_word)) . (parameter) @optional) (#eq? @_word "cfg"))
((declaration_list (attribute_item) @_attribute . (function_signature_item name: (_) @excused))
  (#match? @_attribute "^#.cfg\\("))

[
  (function_item (visibility_modifier) name: (_) @exported) (struct_item (visibility_modifier) name: (_) @exported)
  (enum_item (visibility_modifier) name: (_) @exported) (trait_item (visibility_modifier) name: (_) @exported)
  (type_item (visibility_modifier) name: (_) @exported) (const_item (visibility_modifier) name: (_) @exported)
  (static_item (visibility_modifier) name: (_) @exported)
  (field_declaration (visibility_modifier) name: (_) @exported)
]

(impl_item trait: (_) @implementation.of) @implementation @exact
(impl_item trait: (_) body: (declaration_list (macro_invocation))) @incomplete
((impl_item trait: (_) @_trait) @forwarding (#match? @_trait "\\bDeref$"))
