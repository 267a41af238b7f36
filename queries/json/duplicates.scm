; docs/languages.md explains the captures.

(object (pair key: (_) @key)) @key.in
