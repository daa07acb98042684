package io.headrace.importer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Output;
import io.headrace.testkit.Client;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Imported pipelines in a running server. */
class ImportedFlowsTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    /** Each line has a stage's class, its settings, an input record and the output records. */
    private static final String PROCESSORS = """
            ExpressionDProcessor → expressionProcessorConfigs: [{fieldToSet: '/b', expression: '1'}, {fieldToSet: '/b', expression: "${record:value('/b') + 1}"}, {fieldToSet: '/c', expression: '007'}], headerAttributeConfigs: [{}] → {} → {"b":2,"c":"007"}
            FieldFilterDProcessor → filterOperation: 'KEEP', fields: ['/a'] → {"a":1,"b":2} → {"a":1}
            FieldFilterDProcessor → filterOperation: 'REMOVE_NULL_EMPTY', fields: ['/*'] → {"a":0,"b":"","c":null} → {"a":0}
            FieldFilterDProcessor → filterOperation: 'REMOVE_CONSTANT', constant: "it's", fields: ['/*'] → {"a":0,"b":"it's"} → {"a":0}
            FieldFilterDProcessor → fields: ["/*[${f:type() == 'STRING'}]", '/c'] → {"a":0,"b":"x","c":1} → {"a":0}
            FieldRenamerDProcessor → renameMapping: [{fromFieldExpression: '/x_(.*)', toFieldExpression: '/$1'}, {fromFieldExpression: '/a', toFieldExpression: '/b'}] → {"a":1,"x_c":2} → {"b":1,"c":2}
            FieldRenamerDProcessor → renameMapping: [{fromFieldExpression: '/l[(*)]/a', toFieldExpression: '/l[$1]/b'}] → {"l":[{"a":1},{"a":2}]} → {"l":[{"b":1},{"b":2}]}
            FieldMergerDProcessor → mergeMapping: [{fromField: '/a', toField: '/b'}] → {"a":{"x":1},"b":{"y":2}} → {"b":{"y":2,"x":1}}
            FieldFlattenerDProcessor → flattenType: 'SPECIFIC_FIELDS', fields: ['/a'], flattenInPlace: false, flattenTargetField: '/', nameSeparator: '_' → {"a":{"b":{"c":1}}} → {"b_c":1}
            ListPivotDProcessor → listPath: '/l', copyFields: true, newPath: '/e', replaceListField: true → {"l":[1,2]} → {"e":1} {"e":2}
            ListPivotDProcessor → listPath: '/l', copyFields: false, newPath: '/e', onStagePreConditionFailure: 'CONTINUE' → {"l":[1]} {"m":1} → 1
            FieldOrderDProcessor → fields: ['/b', '/c', '/a'], outputType: 'LIST', missingFieldAction: 'USE_DEFAULT', defaultValue: '0', dataType: 'INTEGER' → {"a":1,"b":2} → [2,0,1]
            SplitterDProcessor → fieldPath: '/t', separator: ' ', fieldPathsForSplits: ['/a', '/b'] → {"t":"x y z"} → {"a":"x","b":"y z"}
            FieldMapperDProcessor → operateOn: 'FIELD_NAMES', mappingExpression: '${str:toLower(\\n  f:name())}', aggregationExpression: '${fields}' → {"A":{"B":1}} → {"a":{"b":1}}
            FieldMapperDProcessor → operateOn: 'FIELD_PATHS', mappingExpression: '/sum', aggregationExpression: '${sum(fields)}', maintainOriginalPaths: true → {"a":1,"b":2} → {"a":1,"b":2,"sum":3}
            FieldReplacerDProcessor → rules: [{fields: '/*[${f:value() == 1}]', setToNull: true}, {fields: '/b', replacement: '${f:value() * 2}'}] → {"a":1,"b":2} → {"a":null,"b":4}
            FieldMaskDProcessor → fieldMaskConfigs: [{fields: ['/a'], maskType: 'REGEX', regex: '(.*)([0-9]{2})', groupsToShow: '2'}, {fields: ['/b'], maskType: 'CUSTOM', mask: '#*#', regex: '(.*)'}] → {"a":"1234","b":"abc"} → {"a":"xx34","b":"a*c"}
            FieldHasherDProcessor → 'h.inPlaceFieldHasherConfigs': [{sourceFieldsToHash: ['/a'], hashType: 'MD5'}], 'h.recordHasherConfig.hashType': 'MD5', 'h.separatorCharacter': ';' → {"a":"x"} → {"a":"9dd4e461268c8034f5c8564e155c67a6"}
            FieldTypeConverterDProcessor → fieldTypeConverterConfigs: [{fields: ['/a'], targetType: 'INTEGER', dateFormat: 'YYYY_MM_DD'}, {fields: ['/b'], targetType: 'DECIMAL', scale: 1, decimalScaleRoundingStrategy: 'ROUND_UP', dataLocale: 'de,DE'}, {fields: ['/c'], targetType: 'DATE', dateFormat: 'DD_MM_YYYY'}] → {"a":1.9,"b":"1,21","c":"02-Mar-2020"} → {"a":1,"b":1.3,"c":"2020-03-02"}
            FieldTypeConverterDProcessor → convertBy: 'BY_TYPE', wholeTypeConverterConfigs: [{sourceType: 'INTEGER', targetType: 'STRING'}] → {"a":{"b":1}} → {"a":{"b":"1"}}
            DataParserDProcessor → fieldPathToParse: '/t', parsedFieldPath: '/r', dataFormat: 'DELIMITED', csvHeader: 'NO_HEADER', parseNull: true, nullConstant: '-' → {"t":"x,-"} → {"t":"x,-","r":{"0":"x","1":null}}
            LogParserDProcessor → fieldPathToParse: '/t', parsedFieldPath: '/', logMode: 'REGEX', regex: '(?:[(])(a)(b)', fieldPathsToGroupName: [{fieldPath: '/second', group: 2}], retainOriginalLine: true → {"t":"1(ab2"} → {"originalLine":"1(ab2","second":"b"}
            XmlParserDProcessor → fieldPathToParse: '/t', parsedFieldPath: '/', xmlRecordElement: 'i', preserveRootElement: true → {"t":"<o><i>x</i></o>"} → {"i":{"value":"x"}}
            JsonGeneratorDProcessor → fieldPathToSerialize: '/a', outputFieldPath: '/a' → {"a":[1]} → {"a":"[1]"}
            DeDupDProcessor → timeWindowSecs: 60, compareFields: 'ALL_FIELDS', fieldsToCompare: ['/x'] → {"a":1} {"a":1} {"a":2} → {"a":1} {"a":2}
            DeDupDProcessor → timeWindowSecs: 60, compareFields: 'SPECIFIED_FIELDS', fieldsToCompare: ['/a', '/b'] → {"a":1} {"a":"1"} {"a":1,"c":2} → {"a":1} {"a":"1"}
            IdentityProcessor → x: 0 → {"a":"${V}"} → {"a":"v"}
            """;

    @Test
    void eachProcessorGivesTheRecordsThatStreamSetsDescribes() throws IOException {
        List<String[]> cases = PROCESSORS.lines().map(line -> line.split(" → ")).toList();
        Export export = new Export("p").settings("constants: [{key: 'V', value: 'v'}]");
        for (int i = 0; i < cases.size(); i++) {
            String[] parts = cases.get(i);
            export.stage("RawDataDSource", "raw" + i, "> in" + i, "rawData: '" + parts[2].replace("'", "\\'") + "'")
                    .stage(parts[0], "stage" + i, "in" + i + " > out" + i, parts[1])
                    .files("out" + i, "out" + i);
        }
        drain(export);

        SoftAssertions.assertSoftly(softly -> IntStream.range(0, cases.size())
                .forEach(i -> softly.assertThat(String.join(" ", landed("out" + i)))
                        .as(cases.get(i)[1])
                        .isEqualTo(cases.get(i)[3])));
    }

    @Test
    void anEventLaneAndTheErrorStageBecomeFlows() throws IOException {
        Files.writeString(
                Files.createDirectory(server.folder().resolve("in")).resolve("a.csv"), "id;n\n1;5\n2;-1\n3\n");
        drain(
                new Export("p")
                        .errorStage(
                                "ToErrorLocalFSDTarget",
                                "directory: 'errors', rotationIntervalSecs: '${1 * HOURS}', maxFileSizeMbs: 512")
                        .stage(
                                "SpoolDirDSource",
                                "Inbox",
                                "> a > ev",
                                "spoolDir: 'in', dataFormat: 'DELIMITED', csvHeader: 'WITH_HEADER', csvFileFormat: 'CUSTOM', csvCustomDelimiter: ';'")
                        .stage(
                                "SelectorDProcessor",
                                "Sign",
                                "a > bad,good",
                                "lanePredicates: [{outputLane: 'bad', predicate: \"${record:value('/n') < 0}\"}, {outputLane: 'good', predicate: 'default'}]")
                        .stage("ToErrorDTarget", "Reject", "bad", "")
                        .files("good", "good > > closed")
                        .stage(
                                "FieldFilterDProcessor",
                                "Count",
                                "closed > counts",
                                "filterOperation: 'KEEP', fields: ['/record-count']")
                        .files("counts", "counts")
                        .stage(
                                "PipelineFinisherDExecutor",
                                "Finish",
                                "ev",
                                "stageOnRecordError: 'DISCARD', stageRecordPreconditions: [\"${record:eventType() == 'no-more-data'}\"]"));

        assertThat(landed("good")).containsExactly("{\"id\":\"1\",\"n\":\"5\"}");
        assertThat(landed("counts")).containsExactly("{\"record-count\":1}");
        assertThat(Files.readString(
                        Output.files(server.folder().resolve("errors")).get(0), ISO_8859_1))
                .contains("SENT_TO_ERROR", "CSV_INVALID");
    }

    @Test
    void databaseStagesInsertLookUpAndRunStatements() throws Exception {
        String url = "jdbc:sqlite:" + server.folder().resolve("a.db");
        String login = "connectionString: '" + url + "', useCredentials: false, username: 'unused', ";
        try (java.sql.Connection db = DriverManager.getConnection(url);
                Statement sql = db.createStatement()) {
            sql.executeUpdate("""
                    CREATE TABLE src (id INTEGER PRIMARY KEY, who TEXT); INSERT INTO src VALUES (7, 'o''brien'), (8, 'nobody');
                    CREATE TABLE people (name TEXT, city TEXT, seen INT); INSERT INTO people VALUES ('o''brien', 'Cork', 0), ('o''brien 2', 'Cobh', 0);
                    CREATE TABLE visits (no INTEGER PRIMARY KEY, name TEXT)""");
            drain(new Export("p")
                    .stage(
                            "JdbcDSource",
                            "Query",
                            "> a",
                            login
                                    + "query: 'SELECT * FROM src WHERE id > ${offset} ORDER BY id', offsetColumn: 'id', initialOffset: '0'")
                    .stage(
                            "JdbcLookupDProcessor",
                            "Find",
                            "a > b",
                            login
                                    + "query: \"SELECT city FROM people WHERE name LIKE '${record:value('/who')}%'\", columnMappings: [{columnName: 'city', field: '/town', dataType: 'USE_COLUMN_TYPE'}]")
                    .stage(
                            "JdbcTeeDProcessor",
                            "Tee",
                            "b > c",
                            login
                                    + "tableNameTemplate: 'visits', customMappings: [{columnName: 'name', field: '/who', paramValue: '?'}], generatedColumnMappings: [{columnName: 'no', field: '/visit'}]")
                    .files("out", "c > > closed")
                    .stage(
                            "JdbcQueryDExecutor",
                            "Mark",
                            "closed",
                            login
                                    + "queries: [\"UPDATE people SET city = ';'; UPDATE people SET seen = ${record:value('/record-count')} ${ONLY};\"]")
                    .settings("constants: [{key: 'ONLY', value: 'WHERE 1 = 1'}]"));

            assertThat(landed("out"))
                    .containsExactly(
                            "{\"id\":7,\"who\":\"o'brien\",\"town\":\"Cork\",\"visit\":1}",
                            "{\"id\":8,\"who\":\"nobody\",\"visit\":2}");
            assertThat(sql.executeQuery("SELECT seen FROM people").getInt(1)).isEqualTo(2);
        }
    }

    @Test
    void aRecordIsMadeToFitItsAvroSchema() throws IOException {
        drain(new Export("p")
                .rawData("{\"amount\":1.5,\"n\":\"2\",\"extra\":1}", "")
                .stage("LocalFileSystemDTarget", "Out", "in", """
                        dirPathTemplate: 'out', dataFormat: 'AVRO', avroSchema: '{"type":"record","name":"r","fields":[
                          {"name":"amount","type":"string"}, {"name":"n","type":["null","int"]}]}'"""));
        server.start()
                .post(
                        "back?format=avro",
                        Files.readAllBytes(
                                Output.files(server.folder().resolve("out")).get(0)));

        assertThat(server.values("back")).containsExactly("{\"amount\":\"1.5\",\"n\":2}");
    }

    @Test
    void aRestServiceRoutesRequestsAndAnswersThem() throws IOException {
        StreamSetsImport result = new Export("p")
                .errorStage("ToErrorOriginResponseDTarget", "statusCode: 404, headers: []")
                .stage(
                        "RestServiceDPushSource",
                        "Api",
                        "> a",
                        "'httpConfigs.port': 8000, 'httpConfigs.appIds': [{credential: 'open-sesame'}], 'responseConfig.sendRawResponse': true")
                .stage(
                        "HttpRouterDProcessor",
                        "Router",
                        "a > put,get",
                        "routerLaneConfigs: [{outputLane: 'get', httpMethod: 'GET', pathParam: '/'}, {outputLane: 'put', httpMethod: 'PUT', pathParam: '/users'}]")
                .stage("ToOriginResponseDTarget", "Found", "get", "statusCode: 200")
                .stage(
                        "ToOriginResponseDTarget",
                        "Created",
                        "put",
                        "statusCode: 201, headers: [{key: 'Location', value: '/users/1'}]")
                .imported(server.folder());
        server.start(result.config().replace(":8000", ":0").replace("${env:get('API_APPLICATION_ID')}", "id"));
        byte[] body = "{\"a\":1}".getBytes(UTF_8);
        Client.Reply created = server.call("api", "PUT", "/v1/users", body, "X-SDC-APPLICATION-ID", "id");

        assertThat(created.status() + " " + created.body().strip()).isEqualTo("201 {\"a\":1}");
        assertThat(created.headers().firstValue("Location")).hasValue("/users/1");
        assertThat(server.call("api", "GET", "/", new byte[0], "X-SDC-APPLICATION-ID", "id")
                        .status())
                .isEqualTo(200);
        assertThat(server.call("api", "POST", "/v1/users", body, "X-SDC-APPLICATION-ID", "id")
                        .status())
                .isEqualTo(404);
        assertThat(server.call("api", "PUT", "/v1/users", body, "X-SDC-APPLICATION-ID", "other")
                        .status())
                .isEqualTo(403);
    }

    /**
     * Builds random graphs of selectors, deduplicators, fan-outs and merges. Each stage appends its name to a record's
     * trail, and the model does the same for each lane, as StreamSets copies a record to every reader of its lane.
     */
    @Test
    void everyDestinationOfARandomGraphGetsWhatStreamSetsWouldGiveIt() throws IOException {
        Export export = new Export("p");
        Map<String, List<String>> expected = new LinkedHashMap<>();
        for (int seed = 0; seed < 25; seed++) {
            Random random = new Random(seed);
            Map<String, List<String>> trails = new LinkedHashMap<>();
            String graph = "g" + seed + "-";
            export.stage("RawDataDSource", graph + "raw", "> " + graph, "dataFormat: 'TEXT', rawData: '0\\n1\\n2\\n3'");
            trails.put(graph, List.of("0", "1", "2", "3"));
            for (int i = 0; i < 12; i++) {
                String name = graph + i;
                List<String> lanes = new ArrayList<>(trails.keySet());
                Collections.shuffle(lanes, random);
                lanes = lanes.subList(0, Math.min(lanes.size(), 1 + random.nextInt(2)));
                List<String> input = lanes.stream()
                        .flatMap(lane -> trails.get(lane).stream())
                        .toList();
                String from = String.join(",", lanes);
                switch (i > 8 ? 0 : random.nextInt(6)) {
                    case 0 -> {
                        export.stage(
                                "LocalFileSystemDTarget",
                                name,
                                from,
                                "dirPathTemplate: '" + name + "', dataFormat: 'TEXT', textFieldPath: '/text'");
                        expected.put(name, input);
                    }
                    case 1 -> addSelector(export, name, from, input, trails);
                    case 2 -> addDeduplicator(export, name, from, input, trails);
                    default -> {
                        export.stage(
                                "ExpressionDProcessor",
                                name,
                                from + " > " + name,
                                "expressionProcessorConfigs: [{fieldToSet: '/text', expression: \"${record:value('/text')}."
                                        + i + "\"}]");
                        String suffix = "." + i;
                        trails.put(
                                name,
                                input.stream().map(trail -> trail + suffix).toList());
                    }
                }
            }
        }
        drain(export);

        expected.forEach(
                (name, trails) -> assertThat(landed(name)).as(name).containsExactlyInAnyOrderElementsOf(trails));
    }

    private static void addSelector(
            Export export, String name, String from, List<String> input, Map<String, List<String>> trails) {
        Map<String, String> patterns = Map.of(name + "a", "[01].*", name + "b", "[12].*");
        export.stage("SelectorDProcessor", name, from + " > %1$sa,%1$sb,%1$sc".formatted(name), """
                lanePredicates: [{outputLane: '%1$sa', predicate: "${str:matches(record:value('/text'), '[01].*')}"},
                  {outputLane: '%1$sb', predicate: "${str:matches(record:value('/text'), '[12].*')}"}, {outputLane: '%1$sc', predicate: 'default'}]""".formatted(name));
        for (String lane : List.of(name + "a", name + "b", name + "c")) {
            trails.put(
                    lane,
                    input.stream()
                            .filter(trail -> trail.matches(patterns.getOrDefault(lane, "3.*")))
                            .toList());
        }
    }

    private static void addDeduplicator(
            Export export, String name, String from, List<String> input, Map<String, List<String>> trails) {
        export.stage("DeDupDProcessor", name, from + " > %1$su,%1$sr".formatted(name), "timeWindowSecs: 3600");
        Set<String> seen = new HashSet<>();
        Map<Boolean, List<String>> byNovelty = input.stream().collect(Collectors.partitioningBy(seen::add));
        trails.put(name + "u", byNovelty.get(true));
        trails.put(name + "r", byNovelty.get(false));
    }

    private void drain(Export export) throws IOException {
        StreamSetsImport result = export.imported(server.folder());
        assertThat(result.undecided()).isEmpty();
        Files.writeString(server.config(), result.config());
        assertThat(server.drain()).isTrue();
    }

    private List<String> landed(String folder) {
        try {
            return Output.lines(server.folder().resolve(folder));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
