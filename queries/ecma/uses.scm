; What JavaScript and TypeScript share. docs/languages.md explains the captures.

; References

[(identifier) (shorthand_property_identifier)] @name
(member_expression object: (_) @access.object property: (_) @access.member) @access
(this) @self
(super) @base
(await_expression (_) @unwrap.inner) @unwrap
(parenthesized_expression . (_) @through.inner .) @through
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @picked) value: (_) @picked.value)

; Calls

(call_expression function: (_) @call.callee arguments: (arguments) @call.arguments) @call
(new_expression constructor: (_) @call.callee arguments: (_) @call.arguments) @call
(spread_element) @spread

(number) @float
[(true) (false)] @bool
[(string) (template_string)] @string

; Locals

[
  (function_declaration) (generator_function_declaration) (function_expression) (generator_function)
  (arrow_function) (method_definition) (for_statement) (for_in_statement) (catch_clause) (class_static_block)
] @scope
(variable_declarator name: (identifier) @local value: (_)? @local.value)
[
  (shorthand_property_identifier_pattern) @local (pair_pattern value: (identifier) @local)
  (array_pattern (identifier) @local) (rest_pattern (identifier) @local) (assignment_pattern left: (identifier) @local)
  (arrow_function parameter: (_) @local) (catch_clause parameter: (identifier) @local)
  (for_in_statement left: (identifier) @local) (function_expression name: (_) @local)
]
[
  (function_declaration name: (_) @hoisted) (generator_function_declaration name: (_) @hoisted)
  (class_declaration name: (_) @hoisted)
]
(parenthesized_expression (_ left: (_) @narrowed operator: ["in" "instanceof"] right: (_) @narrowed))
(class_declaration name: (_) @owner.type) @owner
[(class) (function_declaration) (function_expression) (generator_function) (object (method_definition))] @owner

; Imports and exports

(import_statement source: (_) @imports.from) @imports
(import_statement . source: (_) @loaded)
(import_clause (identifier) @import @import.alias @default)
(namespace_import (identifier) @import.alias) @import
(import_specifier name: (_) @import.name) @import
(import_specifier alias: (_) @import.alias) @import

(export_statement source: (_) @imports.from) @imports
(export_statement "*" @import @glob)
(namespace_export (_) @import.alias) @import
(export_specifier name: (_) @import.name) @import
(export_specifier alias: (_) @import.alias) @import
(export_statement "default" @import.alias value: (identifier) @import.name) @import
(export_statement "default" @import.alias declaration: (_ name: (_) @import.name @only_default)) @import
(export_statement declaration: [(_ name: (_) @exported) (_ (variable_declarator name: (_) @exported))])

((variable_declarator
  name: (identifier) @import @import.alias
  value: (_ function: (identifier) @_call arguments: (arguments . (string) @imports.from .))) @imports
  (#eq? @_call "require"))
((variable_declarator
  name: (object_pattern [
    (shorthand_property_identifier_pattern) @import @import.name
    (pair_pattern key: (_) @import.name value: (identifier) @import.alias) @import
  ])
  value: (_ function: (identifier) @_call arguments: (arguments . (string) @imports.from .))) @imports
  (#eq? @_call "require"))
((variable_declarator
  name: (identifier) @import @import.alias
  value: (_ object: (_ function: (identifier) @_call arguments: (arguments . (string) @imports.from .)) property: (_) @import.name)) @imports
  (#eq? @_call "require"))
((expression_statement (_ left: (_ property: (_) @import.alias) @_target right: (identifier) @import.name) @import)
  (#eq? @_target "module.exports"))

; What may be there, though it is no symbol.
((assignment_expression
  left: (member_expression) @_target
  right: [(object [(pair key: (_) @generated) (spread_element) @open_module]) (call_expression) @open_module (new_expression) @open_module])
  (#eq? @_target "module.exports"))
((assignment_expression left: (_ object: (_) @_target property: (_) @generated))
  (#any-of? @_target "exports" "module.exports"))
((arguments . (_) @open_module) (#any-of? @open_module "exports" "module.exports"))
(variable_declarator name: [(object_pattern) (array_pattern)] @generated)
(shorthand_property_identifier) @unlisted
(pair key: (_) @unlisted)
(object (spread_element) @open)
(variable_declarator value: (object [(pair key: (property_identifier) @key) (shorthand_property_identifier) @key]))

; Shapes

(function_declaration name: (_) @shape parameters: (_) @shape.parameters)
(generator_function_declaration name: (_) @shape parameters: (_) @shape.parameters)
(class_body (_ ["get" "set"]? @shape.accessor name: (_) @shape parameters: (_) @shape.parameters))
(object (_ ["get" "set"]? @shape.accessor name: (_) @shape parameters: (_) @shape.parameters))
(variable_declarator name: (identifier) @shape value: [(_ parameters: (_) @shape.parameters) (new_expression) @shape.value])
(export_statement "default" @shape value: [(_ parameters: (_) @shape.parameters) (new_expression) @shape.value])
(expression_statement (_ left: (_ property: (_) @shape) right: (_ parameters: (_) @shape.parameters)))
(assignment_expression left: (_ object: (this) property: (_) @field) right: (_) @field.value)
