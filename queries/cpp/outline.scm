; Goes before c/outline.scm.

(class_specifier name: (_) @name body: (_) @body @members) @class
(field_declaration type: (class_specifier name: (_) @name body: (_) @body @members)) @class
(namespace_definition name: (_) @name body: (_) @body @members) @module
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @trait
; C++ reads `TEST(Pool, Drains) { … }` as a function with no type.
((function_definition !type declarator: (_ declarator: (identifier) @name parameters: (_) @suffix) body: (_) @body) @function
  (#match? @name "^[A-Z][A-Z0-9_]{3,}$"))

(reference_declarator (_) @core)
(template_type name: (_) @core)
(template_function name: (_) @core)
(operator_cast "operator" @core)
(qualified_identifier scope: (_)? @part name: (_) @part)
(nested_namespace_specifier (_) @part)

[(template_declaration) (friend_declaration)] @wrapper
(template_parameter_list) @attached
(namespace_definition) @open
