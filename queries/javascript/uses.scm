; Added to ecma/uses.scm.

(formal_parameters (identifier) @local @lenient)
(formal_parameters [(identifier) (object_pattern) (array_pattern)] @parameter @parameter.name)
(formal_parameters (assignment_pattern left: (_) @parameter.name) @parameter @optional)
; Surplus arguments are ignored. One may be left out, unless the function computes with it and never tests it.
(formal_parameters) @rest
[
  (member_expression object: (identifier) @needed) (subscript_expression object: (identifier) @needed)
  (call_expression function: (identifier) @needed) (template_substitution (identifier) @needed)
  (variable_declarator name: (object_pattern) value: (identifier) @needed) (for_in_statement right: (identifier) @needed)
]
((binary_expression left: (_) @needed operator: _ @_sign right: (_) @needed) (#match? @_sign "^([-+*/%]|[<>]=?)$"))
((binary_expression left: (_) @tested operator: _ @_sign right: (_) @tested) (#match? @_sign "^([|&?]{2}|[=!]==?)$"))
[
  (unary_expression operator: ["!" "typeof"] argument: (identifier) @tested)
  (augmented_assignment_expression left: (identifier) @tested operator: ["||=" "??="])
  (if_statement condition: (_ (identifier) @tested))
  (ternary_expression condition: (identifier) @tested)
  (member_expression object: (identifier) @tested (optional_chain))
  (call_expression function: (identifier) @tested (optional_chain))
]

(field_definition property: (_) @shape value: [(_ parameters: (_) @shape.parameters) (new_expression) @shape.value])
(class_declaration name: (_) @shape (class_heritage (_) @shape.base))
