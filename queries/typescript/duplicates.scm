; Added to ecma/duplicates.scm, for TSX too.

; Overloads, and declarations that merge.
[
  (function_signature name: (_) @repeatable) (method_signature name: (_) @repeatable)
  (abstract_method_signature name: (_) @repeatable) (interface_declaration name: (_) @repeatable)
  (internal_module name: (_) @repeatable) (module name: (_) @repeatable) (ambient_declaration "global" @repeatable)
]
(public_field_definition "static" @overload.by name: (_) @overload)

(enum_assignment name: (_) @number.name value: (_) @number @unique)
