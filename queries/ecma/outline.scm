; What JavaScript and TypeScript share. docs/languages.md explains the captures.
; Of two patterns for one name, the first wins.

(function_declaration name: (_) @name body: (_) @body) @function
(generator_function_declaration name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body @members) @class
(method_definition name: (_) @name body: (_) @body) @method

(variable_declarator name: (identifier) @name value: (class body: (_) @body @members)) @class
(variable_declarator name: (identifier) @name value: (_ body: (_) @body)) @function
(variable_declarator name: (identifier) @name value: (object) @body @members) @variable
(variable_declarator name: (identifier) @name value: (_)? @body) @variable
((variable_declarator
  name: (_ [(identifier) @name (shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
  value: (_) @body) @variable
  (#not-match? @body "^require\\("))
(pair key: (_) @name value: (_ body: (_) @body)) @method

(export_statement "default" @name value: (class body: (_) @body @members)) @class
(export_statement "default" @name value: (_ body: (_) @body)) @function
(export_statement "default" @name value: (object) @body @members) @variable
(export_statement "default" @name value: (_ arguments: (_) @body)) @variable

; CommonJS exports, and functions hung on an object or its prototype.
((assignment_expression left: (member_expression) @_target right: (object) @members)
  (#eq? @_target "module.exports"))
((assignment_expression
  left: (_ object: (_) @_object property: (_) @name)
  right: (_ body: (_) @body)) @function
  (#any-of? @_object "exports" "module.exports" "module"))
((assignment_expression
  left: (_ object: (_ object: (identifier) @owner property: (_) @_link) property: (_) @name)
  right: (_ body: (_) @body)) @method
  (#eq? @_link "prototype"))
(assignment_expression
  left: (_ object: (identifier) @owner property: (_) @name)
  right: (_ body: (_) @body)) @method

[(export_statement) (lexical_declaration) (variable_declaration) (expression_statement)] @wrapper

(decorator) @attached
(comment) @comment

[(program) (statement_block) (class_body) (object) (array) (switch_body)] @list
