; docs/languages.md explains the captures. Of two patterns for one name, the first wins.

(message (message_name) @name (message_body) @body @members) @struct
(enum (enum_name) @name (enum_body) @body @members) @enum
(service (service_name) @name "{" @body) @members @interface
(rpc (rpc_name) @name) @method
(field (identifier) @name) @field
(map_field (identifier) @name) @field
(oneof_field (identifier) @name) @field
(enum_field (identifier) @name) @variant

; The fields of a `oneof` belong to its message.
(oneof) @open
(comment) @comment

[(source_file) (message_body) (enum_body) (service)] @list
