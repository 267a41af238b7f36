; docs/languages.md explains the captures.

[(preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif) (preproc_elifdef)] @conditional
; Only a declaration with a value defines something.
((declaration declarator: (_) @repeatable) (#not-match? @repeatable "="))
[(preproc_def) (preproc_function_def) (type_definition declarator: (_))] @redefinable

(initializer_list (initializer_pair . designator: (_) @key . value: (_))) @key.in
(compound_statement (case_statement value: (_) @key)) @key.in

(enumerator name: (_) @number.name value: (_) @number @unique)
(preproc_def name: (_) @number.name value: (_) @number)
