; Added to ecma/uses.scm.

(formal_parameters (identifier) @local)
(formal_parameters [(identifier) (object_pattern) (array_pattern)] @parameter @parameter.name)
(formal_parameters (assignment_pattern left: (_) @parameter.name) @parameter @optional)
; Surplus arguments are ignored, and a parameter that the function tests for may be left out.
(formal_parameters) @rest
[
  (binary_expression left: (identifier) @tested operator: ["||" "&&" "??" "==" "===" "!=" "!=="])
  (binary_expression operator: ["||" "&&"] right: (identifier) @tested)
  (unary_expression operator: ["!" "typeof"] argument: (identifier) @tested)
  (augmented_assignment_expression left: (identifier) @tested operator: ["||=" "??="])
  (if_statement condition: (parenthesized_expression (identifier) @tested))
  (ternary_expression condition: (identifier) @tested)
  (member_expression object: (identifier) @tested (optional_chain))
  (call_expression function: (identifier) @tested (optional_chain))
  (object (spread_element (identifier) @tested))
]

(field_definition property: (_) @shape value: (_ parameters: (_) @shape.parameters))
(class_declaration name: (_) @shape (class_heritage (_) @shape.base))
