; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(class_declaration name: (_) @name body: (_)? @body @members) @class
(record_declaration name: (_) @name body: (_)? @body @members) @class
(struct_declaration name: (_) @name body: (_)? @body @members) @struct
(interface_declaration name: (_) @name body: (_)? @body @members) @interface
(enum_declaration name: (_) @name body: (_)? @body @members) @enum
(enum_member_declaration name: (_) @name) @variant
(delegate_declaration name: (_) @name) @type

(method_declaration name: (_) @name body: (_)? @body) @method
(constructor_declaration name: (_) @name body: (_)? @body) @method
(destructor_declaration "~" @name name: (_) @suffix body: (_)? @body) @method
(operator_declaration "operator" @name operator: _ @suffix body: (_)? @body) @method
(conversion_operator_declaration "operator" @name body: (_)? @body) @method
(indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @body) @method
(property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @body) @field
(event_declaration name: (_) @name accessors: (_)? @body) @field
(field_declaration (variable_declaration (variable_declarator name: (_) @name "="? @body))) @field
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @field
(local_function_statement name: (_) @name body: (_)? @body) @function

; A namespace is no part of a name, just as a Java package is not.
[(namespace_declaration) (file_scoped_namespace_declaration) (declaration_list) (global_statement)] @open
(attribute_list) @attached
[(comment) (documentation_comment)] @comment

[
  (compilation_unit) (file_scoped_namespace_declaration) (declaration_list) (enum_member_declaration_list)
  (block) (switch_body) (initializer_expression)
] @list
