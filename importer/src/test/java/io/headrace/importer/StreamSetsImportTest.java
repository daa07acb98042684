package io.headrace.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The config's text, the report, and the files that are refused. */
class StreamSetsImportTest {
    @TempDir
    Path folder;

    @Test
    void writesLabelsAsIdsAndDescriptionsAsCommentsAndNoDefaultOrInactiveSetting() throws IOException {
        StreamSetsImport result = new Export("Día's Orders")
                .settings("constants: [{key: 'IN', value: '/srv/in'}, {key: 'OLD', value: 'x'}]")
                .stage("SpoolDirDSource", "Read orders", "> a", """
                        'conf.spoolDir': '${IN}', 'conf.filePattern': '*', 'conf.dataFormat': 'JSON', 'conf.batchSize': 50,
                        'conf.postProcessing': 'NONE', 'conf.archiveDir': '/old', 'conf.dataFormatConfig.csvHeader': 'WITH_HEADER'""")
                .described("From the shop.\nEvery night.")
                .stage(
                        "FieldFlattenerDProcessor",
                        "Flatten",
                        "a > b",
                        "'config.nameSeparator': '.', stageOnRecordError: 'DISCARD', stageRequiredFields: ['/id']")
                .stage("LocalFileSystemDTarget", "By day", "b", """
                        'configs.dirPathTemplate': '/srv/out/day=${YYYY()}', 'configs.idleTimeout': '${2 * MINUTES}',
                        'configs.timeZoneID': 'UTC', 'configs.timeDriver': '${time:now()}', 'configs.lateRecordsLimit': '5'""")
                .imported(folder);

        assertThat(result.config()).isEqualTo("""
                # Imported from StreamSets: Día's Orders
                version: 1
                runtime:
                  IN: /srv/in
                sources:
                  # From the shop.
                  # Every night.
                  read-orders:
                    type: directory
                    path: "${IN}"
                    format: json
                flows:
                  dias-orders:
                    from: [read-orders]
                    stages:
                      - type: flatten
                        requiredFields: [/id]
                        onError: discard
                    targets:
                      - id: by-day
                        type: files
                        root: /srv/out
                        directory: "day=${YYYY()}"
                        maxIdle: 2m
                """);
        assertThat(result.undecided()).isEmpty();
        assertThat(String.join("\n", result.notes()))
                .contains("Left out: batchSize.", "left out: OLD.", "oldest first");
    }

    @Test
    void namesWhatItCannotCarryOverAndTheConfigFailsItsCheckThere() throws IOException {
        StreamSetsImport result = new Export("p")
                .settings("rateLimit: 5")
                .rawData("1", "'dataFormatConfig.removeCtrlChars': true")
                .stage(
                        "ExpressionDProcessor",
                        "Compute",
                        "in > a",
                        "expressionProcessorConfigs: [{fieldToSet: '/a', expression: '${avro:decode(1)}'}]")
                .stage("SnowflakeDTarget", "Warehouse", "a", "'config.account': 'acme-4711'")
                .imported(folder);

        assertThat(result.undecided())
                .satisfiesExactly(
                        each -> assertThat(each).startsWith("'Raw': The setting removeCtrlChars is true"),
                        each -> assertThat(each).startsWith("'Compute': ").contains("avro:decode"),
                        each -> assertThat(each).startsWith("'Warehouse': ").contains("iceberg target"),
                        each -> assertThat(each).startsWith("the pipeline: Headrace has no rate limit"));
        assertThat(result.config()).doesNotContain("acme-4711");
        assertThatThrownBy(() -> check(result))
                .hasMessageContainingAll(
                        "sources.raw.undecided: The setting removeCtrlChars",
                        "flows.p.undecided: Headrace has no rate limit",
                        "flows.p.stages[0].undecided",
                        "flows.p.targets[0].undecided: The stage 'SnowflakeDTarget'",
                        "Remove this key once you have decided.")
                .hasMessageNotContaining("this key is required");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            JdbcDTarget | 'hikariConfigBean.connectionString': 'jdbc:mysql://db/x', 'hikariConfigBean.password': 'hunter22' | OUT_PASSWORD
            JdbcDTarget | 'hikariConfigBean.connectionString': 'jdbc:mysql://db/x', 'hikariConfigBean.password': '${LOGIN}' | LOGIN
            JdbcDTarget | connectionString: 'jdbc:mysql://db/x', password: "${credential:get('jks','all','hunter')}" | HUNTER
            JdbcDTarget | connectionString: 'jdbc:mysql://db/x', password: '${str:trim("hunter22")}' | OUT_PASSWORD
            JdbcDTarget | connectionString: 'jdbc:mysql://db/x?user=a&password=hunter22&ssl=true' | OUT_SECRET
            JdbcDTarget | connectionString: '${URL}' | URL_SECRET
            JdbcDTarget | connectionString: 'jdbc:mysql://db/x', driverProperties: [{key: 'password', value: 'hunter22'}] | OUT_PASSWORD
            HttpClientDTarget | resourceUrl: 'http://h/?api_key=hunter22' | OUT_SECRET
            HttpClientDTarget | resourceUrl: 'http://h/', headers: [{key: 'Authorization', value: 'Bearer hunter22'}] | OUT_AUTHORIZATION
            HttpClientDTarget | resourceUrl: 'http://h/', authType: 'BASIC', 'client.basicAuth.username': 'a', 'client.basicAuth.password': 'hunter22' | OUT_PASSWORD
            KafkaDTarget | metadataBrokerList: 'k:9092', topic: 't', kafkaProducerConfigs: [{key: 'sasl.jaas.config', value: 'M password=hunter22;'}] | OUT_SASL_JAAS_CONFIG
            ElasticSearchDTarget | httpUris: ['es:9200'], useSecurity: true, 'c.securityConfig.securityUser': 'a:hunter22' | OUT_USER OUT_PASSWORD
            """)
    void aCredentialBecomesAnEnvironmentVariable(String className, String settings, String variables)
            throws IOException {
        StreamSetsImport result = new Export("p")
                .settings(
                        "constants: [{key: 'LOGIN', value: 'hunter22'}, {key: 'URL', value: 'jdbc:mysql://db/x?password=hunter22'}]")
                .rawData("1", "")
                .stage(className, "Out", "in", settings)
                .imported(folder);

        assertThat(result.toString()).doesNotContain("hunter22");
        assertThat(result.undecided()).isEmpty();
        assertThat(result.variables()).containsExactly(variables.split(" "));
        assertThat(check(result).flows()).containsKey("p");
    }

    @Test
    void aCredentialIsAlsoRemovedFromDescriptionsAndScripts() throws IOException {
        StreamSetsImport result = new Export("p")
                .rawData("1", "")
                .described("Log in with hunter22, or at https://ada:s3cr3t@example.org")
                .stage("GroovyDProcessor", "Script", "in > a", "script: 'connect(\"hunter22\")'")
                .described("db password: s3cr3t")
                .stage("JdbcQueryDExecutor", "Sql", "a", "query: \"CREATE USER bob WITH PASSWORD 's3cr3t'\"")
                .stage(
                        "ExpressionDProcessor",
                        "Set",
                        "a > b",
                        "expressionProcessorConfigs: [{fieldToSet: '/api_key', expression: 's3cr3t'}, {fieldToSet: '/x', expression: '${PW}'}]")
                .settings("constants: [{key: 'PW', value: 's3cr3t'}]")
                .stage("SnowflakeDTarget", "Out", "a", "'config.snowflake.password': 'hunter22'")
                .imported(folder);

        assertThat(result.toString()).doesNotContain("hunter22", "s3cr3t");
        assertThat(result.config()).contains("connect(\"<removed>\")");
        assertThat(result.undecided()).anyMatch(each -> each.startsWith("'Script', 'Sql': A credential"));
    }

    @Test
    void aScriptIsABlockOfLinesAndOneThatUsesItsBatchIsUndecided() throws IOException {
        StreamSetsImport result = new Export("p")
                .settings("constants: [{key: 'N', value: '5'}]")
                .rawData("1", "")
                .stage(
                        "JythonDProcessor",
                        "Each",
                        "in > a",
                        "initScript: '# nothing', script: 'for r in records: \\r\\n\\tsdc.pipelineParameters()[\"N\"]\\n'")
                .stage("JythonDProcessor", "Together", "a > b", "script: 'previous = records[i - 1]'")
                .imported(folder);

        assertThat(result.config())
                .contains("params: {N: \"${N}\"}\n        script: |\n          for r in records: \n          \tsdc")
                .doesNotContain("init:");
        assertThat(result.undecided()).singleElement().asString().startsWith("'Together'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a: b\n  # c \n---\n\u0085\u2028'\"",
                "\n  a \n \n\tb\t\n\n ",
                " \n\ta\n",
                "a\r\nb",
                "null",
                "{x}",
                "- ~"
            })
    void usersTextStaysTextInTheYaml(String text) throws IOException {
        StreamSetsImport result = new Export("p\nflows: {}")
                .rawData(text, "dataFormat: 'TEXT'")
                .described("x\ry: 1\u2028z: 2\u0001")
                .stage("NullDTarget", "*& : #", "in", "")
                .imported(folder);

        assertThat(check(result).sources().get("raw").config().toString()).contains(text);
    }

    @Test
    void thePipelinesOfAZipShareOneConfigAndKeepTheirOwnParameters() throws IOException {
        Path zip = folder.resolve("all.zip");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip))) {
            for (String name : List.of("one", "two")) {
                out.putNextEntry(new ZipEntry(name + ".json"));
                out.write(new Export("Same")
                        .settings("constants: [{key: 'OUT', value: '" + name + "'}]")
                        .rawData("1", "")
                        .stage("LocalFileSystemDTarget", "Out", "in", "dirPathTemplate: '${OUT}/OUT'")
                        .json()
                        .getBytes(UTF_8));
            }
            out.putNextEntry(new ZipEntry("README.txt"));
        }
        StreamSetsImport result = StreamSetsImport.of(zip);

        assertThat(check(result).flows()).containsOnlyKeys("same", "same-2");
        assertThat(result.config()).contains("OUT: one", "OUT_2: two", "from: [raw-2]", "root: \"${OUT_2}/OUT\"");
        assertThat(result.notes()).anyMatch(note -> note.startsWith("'README.txt'"));
    }

    @Test
    void aLabelThatNoIdCanSpellIsKeptAsAComment() throws IOException {
        assertThat(new Export("p")
                        .rawData("1", "")
                        .files("注文", "in")
                        .imported(folder)
                        .config())
                .contains("- # 注文\n        id: unnamed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ExpressionDProcessor | expressionProcessorConfigs: [{fieldToSet: '/a', expression: "${record:value('[0]')}"}] | Use the column's name
            FieldFilterDProcessor | fields: ['[1]'] | Use the column's name
            JdbcQueryDExecutor | query: "${record:value('/sql')}" | cannot come from a record
            JdbcLookupDProcessor | query: 'SELECT 1', columnMappings: [{columnName: 'n', field: '/n', defaultValue: '0', dataType: 'INTEGER'}] | the column 'n'
            DataParserDProcessor | dataFormat: 'DELIMITED', csvFileFormat: 'CUSTOM', csvEnableComments: true | with a filter stage
            FieldHasherDProcessor | inPlaceFieldHasherConfigs: [{sourceFieldsToHash: ['/a'], hashType: 'MURMUR3_128'}] | hashType is MURMUR3_128
            """)
    void aSettingThatWouldGiveOtherRecordsIsUndecided(String className, String settings, String advice)
            throws IOException {
        assertThat(new Export("p")
                        .rawData("1", "")
                        .stage(className, "S", "in > a", settings)
                        .imported(folder)
                        .undecided())
                .singleElement()
                .asString()
                .contains(advice);
    }

    @Test
    void aFragmentsStagesTakeItsPlace() throws IOException {
        Export export = new Export("p")
                .rawData("1", "")
                .stage("FragmentProcessor", "Fragment", "in > a", "")
                .files("out", "a");
        export.pipeline
                .putArray("fragments")
                .add(new Export("f").stage("FieldFilterDProcessor", "Tidy", "in > a", "fields: ['/x']").pipeline);
        StreamSetsImport result = export.imported(folder);

        assertThat(result.undecided()).isEmpty();
        assertThat(result.config()).contains("- id: tidy\n        type: remove");
    }

    @Test
    void aCycleOrAnOpenInputIsUndecided() throws IOException {
        StreamSetsImport result = new Export("p")
                .rawData("1", "")
                .stage("FieldFilterDProcessor", "Loop", "in,a > a", "fields: ['/x']")
                .files("open", "")
                .imported(folder);

        assertThat(result.undecided())
                .singleElement()
                .asString()
                .startsWith("'Loop', 'open': The stage's input is not connected");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM"})
    void readsAVersionOneExportAsAnEditorSavesIt(String charset) throws IOException {
        Export export = new Export("Café").rawData("1", "").files("out", "in");
        String json = (charset.equals("UTF-8") ? "\uFEFF" : "")
                + export.pipeline.put("schemaVersion", 1).toPrettyString().replace("\n", "\r\n");

        assertThat(StreamSetsImport.of(Files.write(folder.resolve("a"), json.getBytes(Charset.forName(charset)))))
                .isEqualTo(export.imported(folder));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                   | holds no StreamSets pipeline
            {"stages": 1}                        | holds no StreamSets pipeline
            [1]                                  | holds no StreamSets pipeline
            {"password": hunter22}               | line 1, column
            {"schemaVersion":6,"stages":[]} {}   | is not one whole JSON document
            {"schemaVersion":7,"stages":[]}      | schema version 7
            PK and no more                       | damaged zip
            """)
    void refusesAFileThatIsNoPipeline(String text, String cause) throws IOException {
        Path file = Files.writeString(folder.resolve("a.json"), text);

        assertThatThrownBy(() -> StreamSetsImport.of(file))
                .isInstanceOfSatisfying(
                        HeadraceException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.BAD_PARAMETER))
                .hasMessageContainingAll("a.json", cause)
                .hasMessageNotContaining("hunter22");
    }

    private ServerConfig check(StreamSetsImport result) throws IOException {
        return ConfigLoader.loadToServe(
                Files.writeString(folder.resolve("config.yaml"), result.config()),
                result.variables().stream().collect(Collectors.toMap(name -> name, name -> "placeholder")),
                null);
    }
}
