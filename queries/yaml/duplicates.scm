; docs/languages.md explains the captures.

((block_mapping (block_mapping_pair key: (_) @key)) @key.in (#not-eq? @key "<<"))
(flow_mapping (flow_pair key: (_) @key)) @key.in
((block_mapping_pair key: (_) @repeatable) (#eq? @repeatable "<<"))
