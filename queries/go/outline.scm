; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(function_declaration name: (_) @name body: (_)? @body) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name
  body: (_)? @body) @method

(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body @members)) @struct
(type_spec name: (_) @name type: (interface_type "{" @body) @members) @interface
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(method_elem name: (_) @name) @method
(field_declaration name: (_) @name) @field
(field_declaration !name type: (_) @name) @field

(const_spec (identifier) @name value: (_)? @body) @constant
(var_spec name: (_) @name value: (_)? @body) @variable

(pointer_type (_) @core)
(parenthesized_type (_) @core)
(generic_type type: (_) @core)
(qualified_type name: (_) @core)

[(type_declaration) (const_declaration) (var_declaration)] @wrapper
(var_spec_list) @open

(comment) @comment

[
  (source_file) (statement_list) (field_declaration_list) (interface_type) (literal_value)
  (const_declaration) (var_spec_list) (type_declaration) (expression_switch_statement) (type_switch_statement)
] @list
