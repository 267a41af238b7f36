; docs/languages.md explains the captures.

; Labels and result types tell overloads apart too, so the whole signature counts.
[(function_declaration) (protocol_function_declaration) (init_declaration) (subscript_declaration)] @overload
(class_declaration declaration_kind: "extension" name: (_) @repeatable)
(class_declaration (type_constraints)) @apart
((property_declaration (modifiers) @overload.by name: (_) @overload) (#match? @overload.by "static|class"))

(dictionary_literal key: (_) @key) @key.in

(enum_entry name: (_) @number.name raw_value: (_) @number @unique)
