; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(function_item name: (_) @name body: (_) @body) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name . _ @body) @macro

(struct_item name: (_) @name body: (field_declaration_list) @body @members) @struct
(struct_item name: (_) @name) @struct
(union_item name: (_) @name body: (_) @body @members) @struct
(field_declaration name: (_) @name) @field
(enum_item name: (_) @name body: (_) @body @members) @enum
(enum_variant name: (_) @name body: (field_declaration_list) @body @members) @variant
(enum_variant name: (_) @name) @variant
(trait_item name: (_) @name body: (_) @body @members) @trait
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(const_item name: (_) @name value: (_)? @body) @constant
(static_item name: (_) @name value: (_)? @body) @constant
(mod_item name: (_) @name body: (_)? @body @members) @module

(impl_item
  trait: (generic_type type: (_) @name type_arguments: (_) @suffix)
  type: (_) @owner
  body: (_) @body @members) @impl
(impl_item trait: (_) @name type: (_) @owner body: (_) @body @members) @impl
(impl_item !trait type: (_) @name body: (_) @body @members) @impl

(generic_type type: (_) @core)
(reference_type type: (_) @core)
(pointer_type type: (_) @core)
(dynamic_type trait: (_) @core)
(scoped_type_identifier name: (_) @core)

[(foreign_mod_item) (declaration_list)] @open

(attribute_item) @attached
(line_comment !inner) @comment
(block_comment !inner) @comment

[
  (source_file) (declaration_list) (field_declaration_list) (enum_variant_list)
  (block) (match_block) (array_expression) (field_initializer_list) (token_tree)
] @list
