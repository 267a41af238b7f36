; docs/languages.md explains the captures.

[(class name: (_) @repeatable) (module name: (_) @repeatable)]
(singleton_method object: (_) @overload.by name: (_) @overload)
[(singleton_class) (do_block) (block)] @apart
[(if) (unless) (elsif) (else) (rescue) (if_modifier) (unless_modifier)] @conditional
[(method name: (_) @redefinable) (singleton_method name: (_) @redefinable) (assignment left: (_) @redefinable)]
(simple_symbol) @redefinable

(hash (pair key: (_) @key @redefinable)) @key.in

(assignment left: (constant) @number.name right: [(integer) (string)] @number)
