; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(class_declaration name: (_) @name body: (_) @body @members) @class
(record_declaration name: (_) @name body: (_) @body @members) @class
(enum_declaration name: (_) @name body: (_) @body @members) @enum
(interface_declaration name: (_) @name body: (_) @body @members) @interface
(annotation_type_declaration name: (_) @name body: (_) @body @members) @interface

(method_declaration name: (_) @name body: (_)? @body) @method
(constructor_declaration name: (_) @name body: (_) @body) @method
(compact_constructor_declaration name: (_) @name body: (_) @body) @method
(annotation_type_element_declaration name: (_) @name) @method
(field_declaration declarator: (_ name: (_) @name value: (_)? @body)) @field
(constant_declaration declarator: (_ name: (_) @name value: (_)? @body)) @constant
(enum_constant name: (_) @name body: (_)? @body @members) @variant

(enum_body_declarations) @open
(modifiers) @wrapper
[(annotation) (marker_annotation)] @attached
[(line_comment) (block_comment)] @comment

[
  (program) (class_body) (interface_body) (enum_body) (enum_body_declarations) (block) (constructor_body)
  (switch_block) (array_initializer)
] @list
