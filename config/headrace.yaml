# yaml-language-server: $schema=headrace.schema.json
# What 'headrace run' does with no config. docs/reference/settings.md lists every key.
version: 1
data: data
journal:
  durability: fsync
admin:
  listen: "127.0.0.1:8421"
sources:
  http: {type: http, listen: "127.0.0.1:8420"}
  tcp: {type: tcp, listen: "127.0.0.1:8422"}
