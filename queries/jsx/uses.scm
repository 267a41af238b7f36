; Added for JavaScript and TSX. A tag in lower case names an HTML element, whatever is imported.

([
  (jsx_opening_element name: (identifier) @opaque) (jsx_self_closing_element name: (identifier) @opaque)
  (jsx_closing_element name: (identifier) @opaque)
] (#match? @opaque "^[a-z]"))
