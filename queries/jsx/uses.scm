; Added for JavaScript and TSX.

(jsx_opening_element name: (_) @tag.name) @tag
(jsx_self_closing_element name: (_) @tag.name) @tag
(jsx_closing_element) @opaque
(jsx_attribute . (property_identifier) @keyword.name) @keyword
(jsx_expression (spread_element)) @spread
; A tag in lower case names an HTML element, whatever is imported.
([(jsx_opening_element name: (identifier) @opaque) (jsx_self_closing_element name: (identifier) @opaque)]
  (#match? @opaque "^[a-z]"))
