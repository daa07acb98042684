# Every component of the default build, each given one record to handle. ClassPathIT fills in the words in capitals.
admin: {listen: 0}
sources:
  http: {type: http, listen: 0}
  tcp: {type: tcp, listen: 0, stream: from-tcp}
  syslog: {type: syslog, listen: 0, stream: from-syslog}
  otlp: {type: otlp-grpc, listen: 0, stream: from-otlp}
  broker: {type: kafka-server, listen: 0}
  rest: {type: rest-service, listen: 0, stream: from-rest}
  directory: {type: directory, path: in, stream: from-directory}
  tail: {type: tail, path: in, stream: from-tail}
  inline: {type: inline, text: "1", stream: from-inline}
  generator: {type: generator, fields: {id: sequence}, count: 1, stream: from-generator}
  client: {type: http-client, url: "WEB/", stream: from-client}
  kafka: {type: kafka, BROKERS, topics: NAME, stream: from-kafka}
  query: {type: jdbc-query, SQLITE, query: SELECT 1 AS id, stream: from-query}
  tables: {type: jdbc-tables, MARIA, tables: seed, stream: from-tables}
  postgres: {type: postgres-cdc, POSTGRES, slot: NAME, tables: seed, stream: from-postgres}
  mysql: {type: mysql-cdc, MARIA, tables: seed, stream: from-mysql}
  groovy:
    type: groovy
    stream: from-groovy
    script: "b = sdc.createBatch(); r = sdc.createRecord('a'); r.value = 1; b.add(r); b.process('a', '1')"
  javascript:
    type: javascript
    stream: from-javascript
    script: "b = sdc.createBatch(); r = sdc.createRecord('a'); r.value = 1; b.add(r); b.process('a', '1')"
  jython:
    type: jython
    stream: from-jython
    script: "b = sdc.createBatch(); r = sdc.createRecord('a'); r.value = 1; b.add(r); b.process('a', '1')"
flows:
  stages:
    from: rows
    stages:
      - {type: filter, keep: true}
      - {type: parse, format: json}
      - {type: split, field: /rows}
      - {type: flatten}
      - {type: rename, fields: {/a.b: /b}}
      - {type: convert, fields: {/b: integer}}
      - {type: mask, fields: [/card]}
      - {type: remove, fields: [/gone]}
      - {type: expression, fields: {/c: 3}}
      - {type: columns, set: {d: $c + 1}}
      - {type: http-client, url: "WEB/", into: /answer}
      - {type: groovy, script: "sdc.records.each { sdc.output.write(it) }"}
      - {type: javascript, script: "sdc.output.write(sdc.records[0])"}
      - {type: jython, script: "sdc.output.write(sdc.records[0])"}
      - {type: map, fields: [/c], value: "${f:value() + 1}"}
      - {type: separate, field: /c, separator: ",", into: [/e]}
      - {type: hash, fields: [/e]}
      - {type: fail, when: false}
      - {type: jdbc-insert, MARIA, table: teed}
      - {type: order, fields: [/card, /b, /d], onExtra: drop}
      - {type: keep, fields: [/b, /card, /d]}
      - {type: route, lanes: {all: true}}
      - {type: dedupe, key: "${record:value('/b')}", within: 1h}
      - {type: aggregate, window: 1m, when: false}
      - {type: lookup, key: "${record:value('/b')}", into: /found, jdbc: {SQLITE, query: "SELECT ? AS id"}}
      - {id: tidy, type: remove, fields: [/found]}
      - {type: schema-generator}
      - {type: postgres-metadata, POSTGRES, table: landed}
    targets:
      - {type: stream, stream: staged}
      - {type: stdout}
      - {type: discard}
      - {type: finish, when: false}
      - {type: sql, MARIA, statements: ["DELETE FROM teed WHERE b < ${record:value('/b')}"]}
      - {type: jdbc, POSTGRES, table: landed}
      - {type: kafka, BROKERS, topic: NAME}
      - {id: post, type: http-client, url: "WEB/landed"}
      - {type: elasticsearch, url: "WEB/search"}
  answer: {from: from-rest, targets: [{type: response}]}
  cluster: {from: {kafka: {BROKERS, topics: NAME}}, targets: [{type: kafka, BROKERS, topic: NAME-out}]}
  formats:
    from: weather
    stages: [{type: expression, fields: {/text: "${record:value('/station')}"}}]
    targets: FILES
