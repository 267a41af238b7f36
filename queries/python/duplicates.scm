; docs/languages.md explains the captures.

[(if_statement) (elif_clause) (else_clause) (try_statement) (except_clause) (case_clause)] @conditional
[(function_definition name: (_) @redefinable) (class_definition name: (_) @redefinable) (assignment left: (_) @redefinable)]
((function_definition name: (_) @repeatable) (#eq? @repeatable "_"))
((decorated_definition (decorator (_) @_word) definition: (_ name: (_) @repeatable))
  (#match? @_word "\\b(overload|register|dispatch)\\b"))
((decorated_definition (decorator (_) @overload.by) definition: (_ name: (_) @overload))
  (#match? @overload.by "\\.(getter|setter|deleter|expression)$"))
; A script assigns to its variables again and again.
([(for_statement) (while_statement) (with_statement) (if_statement)] @_block (#match? @_block "^(for|while|with|if __name__)")) @apart

(dictionary (pair key: (_) @key @redefinable)) @key.in
(argument_list (keyword_argument name: (_) @key)) @key.in

(assignment left: (identifier) @number.name right: [(integer) (string) (binary_operator)] @number)
((class_definition
  superclasses: (_) @_bases
  body: (_ (_ (assignment left: (_) @number.name right: (integer) @number @unique))))
  (#match? @_bases "(Enum|Flag|Choices)\\b"))
