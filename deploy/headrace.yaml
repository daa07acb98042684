# The image's config. It takes records over HTTP, and lands them on the volume in a folder for each stream and day.
version: 1
data: /var/lib/headrace/data
journal:
  retain: {bytes: 10GiB, age: 7d}
admin: {listen: "0.0.0.0:8421"}
tokens:
  writer: {secret: "${env:get('WRITER_TOKEN')}", scopes: [write]}
  operator: {secret: "${env:get('OPERATOR_TOKEN')}", scopes: [admin]}
sources:
  http: {type: http, listen: "0.0.0.0:8420"}
flows:
  land:
    from: ["*"]
    targets:
      - {id: out, type: files, root: /var/lib/headrace/out, directory: "${record:stream()}/${YYYY()}-${MM()}-${DD()}"}
