; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(block_mapping_pair key: (_) @name value: (_ [(block_mapping) (flow_mapping)] @members) @body) @key
(block_mapping_pair key: (_) @name value: (_)? @body) @key
(flow_pair key: (_) @name value: (_ (flow_mapping) @members) @body) @key
(flow_pair key: (_) @name value: (_)? @body) @key

[(document) (block_node) (flow_node) (block_mapping) (flow_mapping)] @open
(comment) @comment

[(block_mapping) (block_sequence) (flow_mapping) (flow_sequence)] @list
