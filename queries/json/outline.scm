; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(pair key: (_) @name value: (object) @body @members) @key
(pair key: (_) @name value: (_) @body) @key

(object) @open
(comment) @comment

[(object) (array)] @list
