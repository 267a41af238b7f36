; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(class_declaration declaration_kind: "struct" name: (_) @name body: (_) @body @members) @struct
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body @members) @enum
(class_declaration declaration_kind: "extension" name: (_) @name body: (_) @body @members) @impl
(class_declaration name: (_) @name body: (_) @body @members) @class
(protocol_declaration name: (_) @name body: (_) @body @members) @interface
(typealias_declaration name: (type_identifier) @name) @type
(associatedtype_declaration name: (type_identifier) @name) @type
(enum_entry name: (simple_identifier) @name) @variant

; The grammar also calls the result's type `name`.
(function_declaration name: (simple_identifier) @name body: (_) @body) @function
((function_declaration name: _ @name body: (_) @body) @function (#match? @name "^[-+*/%=!<>&|^~?]+$"))
(protocol_function_declaration name: (simple_identifier) @name) @function
(init_declaration "init" @name body: (_)? @body) @method
(deinit_declaration "deinit" @name body: (_) @body) @method
(subscript_declaration "subscript" @name (computed_property) @body) @method
(property_declaration name: (_ bound_identifier: (_) @name) ["=" (computed_property)]? @body) @variable
(protocol_property_declaration name: (_ bound_identifier: (_) @name)) @field

(user_type (type_identifier) @part)

(modifiers) @wrapper
(attribute) @attached
[(comment) (multiline_comment)] @comment

[(source_file) (class_body) (enum_class_body) (protocol_body) (statements) (array_literal)] @list
