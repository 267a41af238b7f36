; Added to ecma/outline.scm.

(field_definition property: (_) @name value: (_ body: (_) @body)) @method
(field_definition property: (_) @name value: (_)? @body) @field
