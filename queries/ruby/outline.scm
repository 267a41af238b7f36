; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(class name: (_) @name body: (_) @body @members) @class
(class name: (_) @name "end" @body) @class
(module name: (_) @name body: (_) @body @members) @module
(module name: (_) @name "end" @body) @module
(method name: (_) @name body: (_) @body) @function
(method name: (_) @name "end" @body) @function
(singleton_method name: (_) @name body: (_) @body) @method
(singleton_method name: (_) @name "end" @body) @method
(alias name: (_) @name) @method

(assignment left: (constant) @name right: (call block: (_ body: (_) @members)) @body) @class
(assignment left: (constant) @name right: (_) @body) @constant
((call !receiver method: (_) @_word arguments: (_ (simple_symbol) @name)) @field
  (#any-of? @_word "attr_reader" "attr_writer" "attr_accessor"))
((call !receiver method: (_) @_word arguments: (_ . (simple_symbol) @name)) @method
  (#any-of? @_word "alias_method" "define_method"))

(scope_resolution scope: (_)? @part name: (_) @part)

; None of these starts a scope. A call is here for `private def`, and for blocks such as `included do`.
[
  (singleton_class) (body_statement) (if) (unless) (then) (else) (elsif) (begin) (rescue) (if_modifier)
  (unless_modifier) (call) (argument_list) (do_block) (block) (block_body) (assignment)
] @open
(comment) @comment

[(program) (body_statement) (then) (else) (hash) (array)] @list
