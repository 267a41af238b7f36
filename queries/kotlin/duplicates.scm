; docs/languages.md explains the captures.

(function_declaration name: (_) @overload (function_value_parameters) @overload.by)
(function_declaration [(user_type) (nullable_type)] @overload.by name: (_) @overload)
(property_declaration [(user_type) (nullable_type)] @overload.by (variable_declaration . (identifier) @overload))
(secondary_constructor "constructor" @overload (function_value_parameters) @overload.by)
(parameter . (identifier) @ignored)
(companion_object) @apart

(property_declaration (variable_declaration . (identifier) @number.name) [(number_literal) (string_literal)] @number)
