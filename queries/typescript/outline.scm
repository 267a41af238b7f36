; Goes before ecma/outline.scm, for TSX too.

(variable_declarator name: (identifier) @name value: [(as_expression (object) @members) (satisfies_expression (object) @members)] @body) @variable
(export_statement "default" @name value: [(as_expression (object) @members) (satisfies_expression (object) @members)] @body) @variable

(function_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name body: (_) @body @members) @class
(interface_declaration name: (_) @name body: (_) @body @members) @interface
(method_signature name: (_) @name) @method
(abstract_method_signature name: (_) @name) @method
(property_signature name: (_) @name) @field
(public_field_definition name: (_) @name value: (_ body: (_) @body)) @method
(public_field_definition name: (_) @name value: (_)? @body) @field

(type_alias_declaration name: (_) @name value: (object_type) @body @members) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name body: (_) @body @members) @enum
(enum_assignment name: (_) @name) @variant
; Only an enum's body holds a bare name among its members.
(property_identifier) @name @variant

(internal_module name: (_) @name body: (_)? @body @members) @module
(module name: (_) @name body: (_)? @body @members) @module
(ambient_declaration "global" @name (statement_block) @body @members) @module
(ambient_declaration) @wrapper

[(interface_body) (object_type) (enum_body)] @list
