; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

; `TEST(drains) { … }` reads as a function, and only its argument tells it from the next.
((function_definition type: (type_identifier) @name declarator: (parenthesized_declarator . (identifier) .) @suffix body: (_) @body) @function
  (#match? @name "^[A-Z][A-Z0-9_]{3,}$"))
(function_definition declarator: (_) @name body: (_) @body) @function
(preproc_def name: (_) @name value: (_)? @body) @macro
(preproc_function_def name: (_) @name value: (_)? @body) @macro

(struct_specifier name: (_) @name body: (_) @body @members) @struct
(union_specifier name: (_) @name body: (_) @body @members) @struct
(enum_specifier name: (_) @name body: (_) @body @members) @enum
(enumerator name: (_) @name) @variant

; The members belong to the name that `typedef` gives. The tag is a second name for the same lines.
[
  (type_definition type: (_ body: (field_declaration_list) @body @members) declarator: (_) @name)
  (type_definition type: (_ name: (_) @name body: (field_declaration_list) @body))
] @struct
[
  (type_definition type: (_ body: (enumerator_list) @body @members) declarator: (_) @name)
  (type_definition type: (_ name: (_) @name body: (enumerator_list) @body))
] @enum
(type_definition declarator: (_) @name) @type

; A type that is defined where a variable or a field is declared.
(declaration type: (_ name: (_) @name body: (_) @body @members)) @struct
(field_declaration type: (_ name: (_) @name body: (enumerator_list) @body @members)) @enum
(field_declaration type: (_ name: (_) @name body: (_) @body @members)) @struct

; A prototype has parameters right after its name. A pointer to a function has a `)` there.
((declaration declarator: (_) @name) @function (#match? @name "^[^=(]*[^=(\\s]\\s*\\(\\s*[^*\\s]|operator"))
((field_declaration declarator: (_) @name) @function (#match? @name "^[^=(]*[^=(\\s]\\s*\\(\\s*[^*\\s]|operator"))
(declaration declarator: (_ value: (_) @body) @name) @variable
(declaration declarator: (_) @name) @variable
(field_declaration declarator: (_) @name) @field

(function_declarator declarator: (_) @core)
(pointer_declarator declarator: (_) @core)
(array_declarator declarator: (_) @core)
(init_declarator declarator: (_) @core)
(attributed_declarator . (_) @core)
(parenthesized_declarator (_) @core .)

[
  (preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif) (preproc_elifdef) (linkage_specification)
  (declaration_list) (enum_specifier) (enumerator_list)
] @open
(comment) @comment

[
  (translation_unit) (declaration_list) (field_declaration_list) (enumerator_list) (compound_statement)
  (initializer_list) (preproc_if) (preproc_ifdef) (preproc_else)
] @list
