; Added for JavaScript and TSX.

(jsx_opening_element (jsx_attribute . (_) @key)) @key.in
(jsx_self_closing_element (jsx_attribute . (_) @key)) @key.in
