; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(function_definition name: (_) @name body: (_) @body) @function
(class_definition name: (_) @name body: (_) @body @members) @class
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type

((assignment left: (identifier) @name right: (_)? @body) @constant
  (#match? @name "^_*[A-Z][A-Z0-9_]*$"))
(assignment left: (identifier) @name right: (_)? @body) @variable
(assignment left: (pattern_list (identifier) @name) right: (_) @body) @variable

[(decorated_definition) (expression_statement)] @wrapper

; None of these starts a scope.
[
  (block) (if_statement) (elif_clause) (else_clause) (try_statement) (except_clause) (finally_clause)
  (with_statement) (for_statement) (while_statement) (match_statement) (case_clause)
] @open

(decorator) @attached
(comment) @comment

[(module) (block) (list) (dictionary) (set) (tuple)] @list
[(module) (block)] @aligned
