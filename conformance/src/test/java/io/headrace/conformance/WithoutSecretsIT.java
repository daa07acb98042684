package io.headrace.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.server.cases.CaseRunner;
import io.headrace.server.config.CaseFile;
import io.headrace.server.config.ConfigLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks and tests a config with every connector that needs a login, on a machine that has no secret and no server. */
class WithoutSecretsIT {
    private static final String CONFIG = """
            sources:
              blobs: {type: azure-blob, connectionString: $AZURE, container: box}
              changes: {type: debezium, connector: postgresql, host: $HOST, user: $USER_NAME, password: $PASSWORD, database: $NAME, tables: public.a}
              ftp: {type: ftp, url: $FTP, user: $USER_NAME, password: $PASSWORD}
              sftp: {type: sftp, url: $SFTP, user: $USER_NAME, key: keys/id}
              web: {type: http-client, url: $API, user: $USER_NAME, password: $PASSWORD}
              pg: {type: postgres-cdc, url: $DB, tables: public.a}
              kafka: {type: kafka, brokers: $BROKERS, topics: $TOPIC, properties: {sasl.jaas.config: $JAAS}}
              kinesis: {type: kinesis, dataStream: $NAME, region: $REGION, accessKey: $KEY_ID, secretKey: $PASSWORD}
              sqs: {type: sqs, queue: $NAME, endpoint: $AWS, accessKey: $KEY_ID, secretKey: $PASSWORD}
              mqtt: {type: mqtt, url: $MQTT, topics: a, user: $USER_NAME, password: $PASSWORD}
              pubsub: {type: pubsub, project: $NAME, subscription: sub, credentials: keys/google.json}
              pulsar: {type: pulsar, url: $PULSAR, topics: a, token: $PASSWORD}
              rabbit: {type: rabbitmq, url: $RABBIT, queue: q, user: $USER_NAME, password: $PASSWORD}
              crm: {type: salesforce-query, url: $CRM, clientId: $KEY_ID, clientSecret: $PASSWORD, object: Account}
              snow: {type: snowflake-bulk, url: $SNOW, user: $USER_NAME, privateKey: keys/snow.p8, database: d, tables: s.t}
            flows:
              f:
                from: orders
                stages:
                  - {type: lookup, key: "${record:value('/id')}", into: /row, couchbase: {url: $COUCH, user: $USER_NAME, password: $PASSWORD, bucket: b}}
                targets:
                  - {type: s3, bucket: $NAME, root: lake, directory: "${record:value('/to')}", accessKey: $KEY_ID, secretKey: $PASSWORD}
                  - {type: azure-blob, connectionString: $AZURE, container: box, format: csv}
                  - {type: iceberg, catalog: $CATALOG, warehouse: "s3://lake/a", user: $USER_NAME, password: $PASSWORD}
                  - {type: kafka, brokers: $BROKERS, topic: "${record:value('/to')}", key: "${record:value('/id')}"}
                  - {type: jms, url: $JMS, queue: "q.${record:value('/id')}"}
                  - {type: pubsub, project: p-one, topic: orders, credentials: keys/google.json}
                  - {type: sql, url: $DB, statements: ["DELETE FROM t WHERE a = '${record:value('/to')}'"]}
                  - {type: response}
            """.replaceAll("\\$([A-Z_]+)", "\"\\${env:get('TEST_$1')}\"");

    @TempDir
    Path folder;

    @Test
    void everyConnectorPassesTheCheckAndEveryTargetSaysWhereARecordGoes() throws IOException {
        Path config = Files.writeString(folder.resolve("c.yaml"), CONFIG);
        Path cases = Files.writeString(folder.resolve("cases.yaml"), """
                - name: where records go
                  input: [{value: {id: 1, to: north}}, {value: {id: 2, to: "../o'x"}, attributes: {sdc.operation.type: 2}}]
                  lookups: {lookup: {}}
                  expect:
                    s3: [{directory: north}]
                    azure-blob: [{}, {}]
                    iceberg: [{table: default.orders, operation: insert}, {operation: delete}]
                    kafka: [{topic: north, key: 1}]
                    jms: [{queue: q.1}, {queue: q.2}]
                    pubsub: [{topic: orders}, {topic: orders}]
                    sql: [{statements: ["DELETE FROM t WHERE a = 'north'"]}, {statements: ["DELETE FROM t WHERE a = '../o''x'"]}]
                    response: [{status: 200}, {}]
                  errors:
                    - {input: 2, step: s3, code: DIRECTORY_OUTSIDE_ROOT}
                    - {input: 2, step: kafka, code: KAFKA_TOPIC_INVALID}
                """);

        List<String> unchecked = new ArrayList<>();

        assertThat(ConfigLoader.loadWithoutSecrets(config, Map.of(), unchecked::addAll)
                        .sources())
                .hasSize(15);
        assertThat(unchecked).contains("sources.sftp.key", "flows.f.targets[3].brokers[0]");
        assertThat(new CaseRunner(config).run(CaseFile.read(cases).get(0), 0).problems())
                .isEmpty();
    }
}
