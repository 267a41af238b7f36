; docs/languages.md explains the captures.

; References

(identifier) @name
(attribute object: (_) @access.object attribute: (_) @access.member) @access
((identifier) @self (#eq? @self "self"))
((identifier) @self_type (#eq? @self_type "cls"))
((call function: (identifier) @_word) @base (#eq? @_word "super"))
(await (_) @unwrap.inner @awaited) @unwrap
(type (_) @through.inner) @through
(generic_type . (identifier) @through.inner) @through
(keyword_argument name: (_) @opaque)
(dotted_name . (identifier) @access.object . (identifier) @access.member) @access
(dotted_name "." (identifier) @opaque)
(keyword_pattern) @opaque
(member_type . (_) @access.object (identifier) @access.member .) @access
((type (string (string_content) @holder.inner @name) @holder) (#match? @name "^\\w+$"))
((generic_type (identifier) @_word (type_parameter) @opaque) (#eq? @_word "Literal"))
((generic_type (identifier) @_word (type_parameter (type (string)) @opaque)) (#eq? @_word "Annotated"))
(parenthesized_expression . (_) @through.inner .) @through
(type (_ left: (_) @holder.inner right: (none)) @holder)
((generic_type (identifier) @_word (type_parameter (_) @holder.inner)) @holder (#eq? @_word "Optional"))
((generic_type (identifier) @_word (type_parameter . (_) @wrapper.inner .)) @wrapper
  (#any-of? @_word "list" "set" "frozenset" "List" "Set" "Sequence" "Iterable" "Iterator" "Collection"))
(subscript value: (_) @unwrap.inner subscript: [(integer) (unary_operator)]) @unwrap

; Code that is ready for a name to be missing, or for a call to fail.
((try_statement (except_clause value: (_) @_caught)) @opaque
  (#match? @_caught "(Import|ModuleNotFound|Name)Error"))
((try_statement body: (_) @opaque (except_clause value: (_) @_caught)) (#eq? @_caught "AttributeError"))
((if_statement condition: (_) @_test @opaque consequence: (_) @opaque) (#match? @_test "\\bhasattr\\("))
((with_statement (with_clause) @_test body: (_) @opaque) (#match? @_test "[rR]aises\\(AttributeError"))
((with_statement (with_clause) @_test body: (_) @failing) (#match? @_test "[rR]aises\\(TypeError"))

; Calls

(call function: (_) @call.callee arguments: (argument_list)? @call.arguments) @call
(keyword_argument name: (_) @keyword.name value: (_) @keyword.value) @keyword
[(list_splat) (dictionary_splat)] @spread

(integer) @int
(float) @float
[(true) (false)] @bool
(none) @none
((string (string_start) @_quote) @string (#not-match? @_quote "[bB]"))
(assignment type: (_) @expected.type right: (call) @expected)
((assignment left: [(pattern_list) (tuple_pattern)] @expected.targets right: [(call) @expected (await (call) @expected)])
  (#not-match? @expected.targets "\\*"))
((type (generic_type (identifier) @_word (type_parameter (type) @tuple.element) @_elements)) @tuple
  (#any-of? @_word "tuple" "Tuple") (#not-match? @_elements "\\.\\.\\.\\s*,?\\s*]$|\\*|Unpack"))
(return_statement) @return
((return_statement [(expression_list (_) @tuple.element) (tuple (_) @tuple.element)] @_elements) @tuple
  (#not-match? @_elements "[*#]"))
(function_definition return_type: (_)? @function.type) @function
(return_statement (call) @returned)
(expression_statement [(call) @unawaited (_ right: (call) @unawaited)])

; Locals

[
  (function_definition) (lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension)
  (generator_expression)
] @scope
(assignment left: (identifier) @local type: (_)? @local.type right: (_)? @local.value)
(typed_parameter (identifier) @local type: (_) @local.type)
(typed_default_parameter name: (_) @local type: (_) @local.type)
[
  (parameters (identifier) @local) (lambda_parameters (identifier) @local) (default_parameter name: (identifier) @local)
  (list_splat_pattern (identifier) @local) (dictionary_splat_pattern (identifier) @local)
  (pattern_list (identifier) @local) (tuple_pattern (identifier) @local) (list_pattern (identifier) @local)
  (for_statement left: (identifier) @local right: (_) @local.inside)
  (for_in_clause left: (identifier) @local right: (_) @local.inside)
  (augmented_assignment left: (identifier) @local) (named_expression name: (_) @local)
  (as_pattern_target (identifier) @local) (as_pattern_target (tuple (identifier) @local))
  (case_pattern (dotted_name . (identifier) @local .)) (keyword_pattern (dotted_name . (identifier) @local .))
  (splat_pattern (identifier) @local) (as_pattern (case_pattern) (identifier) @local)
]
[(function_definition name: (_) @hoisted) (class_definition name: (_) @hoisted)]
(class_definition name: (_) @owner.type) @owner
((call function: (identifier) @_word arguments: (argument_list . (identifier) @narrowed)) (#eq? @_word "isinstance"))

; Imports

(import_statement) @imports
(import_statement name: (dotted_name . (identifier) @import.from) @import)
(import_statement name: (dotted_name ".") @loaded)
(import_statement name: (aliased_import name: (_) @import.from alias: (_) @import.alias) @import)
(import_from_statement module_name: (_) @imports.from) @imports
(import_from_statement name: (dotted_name) @import @import.name)
(import_from_statement name: (aliased_import name: (_) @import.name alias: (_) @import.alias) @import)
(wildcard_import) @import @glob

; Shapes

(function_definition name: (_) @shape @binds_first parameters: (_) @shape.parameters return_type: (_)? @shape.type)
(function_definition "async" name: (_) @async)
(assignment left: (identifier) @shape type: (_)? @shape.type right: (call)? @shape.value)
(decorator) @attribute
((decorator) @override (#match? @override "override"))
(decorated_definition (decorator (_) @shape.decorator) definition: (function_definition name: (_) @shape))
((decorated_definition (decorator (_) @_word) definition: (function_definition name: (_) @static))
  (#eq? @_word "staticmethod"))
((decorated_definition (decorator (_) @_word) definition: (function_definition name: (_) @of_type))
  (#eq? @_word "classmethod"))
((decorated_definition (decorator (_) @_word) definition: (function_definition name: (_) @property))
  (#match? @_word "(property|\\.setter|\\.deleter)$"))
((decorated_definition (decorator (_) @_word) definition: (function_definition name: (_) @required))
  (#match? @_word "abstractmethod$"))
((function_definition name: (_) @dynamic) (#any-of? @dynamic "__getattr__" "__getattribute__"))
((string_content) @quoted (#match? @quoted "^\\w+$"))
((assignment left: (_ object: (identifier) @_object attribute: (_) @field) type: (_)? @field.type right: (_)? @field.value)
  (#eq? @_object "self"))
((pattern_list (_ object: (identifier) @_object attribute: (_) @field)) (#eq? @_object "self"))
(global_statement (identifier) @generated)
(assignment right: (assignment left: (identifier) @generated))
(module (_ (_ left: (_ attribute: (_) @generated))))

(parameters (identifier) @parameter @parameter.name)
(default_parameter name: (_) @parameter.name) @parameter @optional
(typed_parameter (identifier) @parameter.name type: (_) @parameter.type) @parameter
(typed_default_parameter name: (_) @parameter.name type: (_) @parameter.type) @parameter @optional
[(list_splat_pattern) (typed_parameter (list_splat_pattern))] @rest
[(dictionary_splat_pattern) (typed_parameter (dictionary_splat_pattern))] @any_keyword
(keyword_separator) @keywords_follow
(positional_separator) @positions_end

; A data class takes its fields as parameters, unless it inherits some.
((decorated_definition
  (decorator (_) @_word)
  definition: (class_definition name: (_) @shape !superclasses body: (_) @shape.parameters))
  (#match? @_word "^(dataclasses\\.)?dataclass(\\([a-z]+=True(, [a-z]+=True)*\\))?$"))
((class_definition name: (_) @shape superclasses: (argument_list . (_) @_base .) body: (_) @shape.parameters)
  (#match? @_base "^(\\w+\\.)?NamedTuple$"))
((expression_statement (_ left: (identifier) @parameter.name type: (_) @parameter.type)) @parameter
  (#not-match? @parameter.type "ClassVar|KW_ONLY"))
(expression_statement (_ type: (_) right: (_))) @optional
((expression_statement (_ type: (_) right: (call) @_field)) @any_keyword
  (#match? @_field "init=False|kw_only=True"))

((class_definition
  name: (_) @shape
  superclasses: (argument_list [(identifier) (attribute) (subscript) (call) (list_splat)] @shape.base) @_bases)
  (#not-match? @shape.base "^(\\w+\\.)?(object|ABC|Generic|Protocol|NamedTuple|TypedDict|BaseModel|(Int|Str)?Enum|Flag)\\b")
  (#not-match? @_bases "^\\((str|int), (\\w+\\.)?Enum\\)$"))
(class_definition superclasses: (argument_list (subscript value: (_) @through.inner) @through))
(class_definition superclasses: (argument_list . [(identifier) (attribute)] @implementation.of .)) @implementation
