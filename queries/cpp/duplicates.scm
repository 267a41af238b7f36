; Added to c/duplicates.scm.

(function_declarator declarator: (_) @overload) @overload.by
(operator_cast) @overload
(parameter_declaration declarator: [(identifier) @ignored (_ (identifier) @ignored)])
(namespace_definition name: (_) @repeatable)
(template_declaration (_) @apart .)
(template_declaration) @apart
