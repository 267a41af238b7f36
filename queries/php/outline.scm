; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(class_declaration name: (_) @name body: (_) @body @members) @class
(interface_declaration name: (_) @name body: (_) @body @members) @interface
(trait_declaration name: (_) @name body: (_) @body @members) @trait
(enum_declaration name: (_) @name body: (_) @body @members) @enum
(enum_case name: (_) @name) @variant
(function_definition name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name body: (_)? @body) @method
(const_declaration (const_element . (name) @name . (_) @body)) @constant
(property_declaration (property_element name: (_ (name) @name) default_value: (_)? @body)) @field

; None of these starts a scope, and a namespace is no part of a name.
[(namespace_definition) (compound_statement) (if_statement) (else_clause) (else_if_clause)] @open
(attribute_list) @attached
(comment) @comment

[
  (program) (declaration_list) (enum_declaration_list) (compound_statement) (array_creation_expression)
  (switch_block)
] @list
