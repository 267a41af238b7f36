; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(class_declaration "interface" name: (_) @name (class_body)? @body @members) @interface
(class_declaration name: (_) @name (enum_class_body) @body @members) @enum
(class_declaration name: (_) @name (class_body)? @body @members) @class
(object_declaration name: (_) @name (class_body)? @body @members) @class
(companion_object name: (_) @name (class_body)? @body @members) @class
(enum_entry (identifier) @name (class_body)? @body @members) @variant
(type_alias type: (_) @name) @type

(function_declaration name: (_) @name (function_body)? @body) @function
(secondary_constructor "constructor" @name (block)? @body) @method
(property_declaration (variable_declaration . (identifier) @name) . _ @body) @variable
(property_declaration (variable_declaration . (identifier) @name)) @variable

; The members of a companion with no name are named through its class.
[(companion_object) (class_body)] @open
(modifiers) @wrapper
(annotation) @attached
[(line_comment) (block_comment)] @comment

[(source_file) (class_body) (block) (lambda_literal) (when_expression)] @list
