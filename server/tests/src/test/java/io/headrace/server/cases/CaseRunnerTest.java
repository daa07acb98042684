package io.headrace.server.cases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.record.TableAttributes;
import io.headrace.server.config.CaseFile;
import io.headrace.server.config.ConfigException;
import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.FlowCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CaseRunnerTest {
    private static final String PLAIN = "flows: {f: {from: in, targets: [{id: out, type: discard}]}}";

    @TempDir
    Path folder;

    @Test
    void aDifferenceNamesItsLineItsPathAndBothValues() throws IOException {
        assertThat(problems(PLAIN, """
                - name: n
                  input:
                    - {value: {a: 1.50, b: [1, {c: x}], d: 1, e: "1"}, attributes: {k: 7, l: x}}
                  expect:
                    out:
                      - value: {b: [1, {c: y}], a: 1.5, e: 1, f: null}
                        attributes: {k: 7, l: null, m: z, n: null}
                        table: t
                """))
                .containsExactly(
                        "6: target 'out': record 1: /b[1]/c: expected \"y\", got \"x\"",
                        "6: target 'out': record 1: /e: expected 1, got \"1\"",
                        "6: target 'out': record 1: /f: expected null, got nothing",
                        "6: target 'out': record 1: /d: expected nothing, got 1",
                        "6: target 'out': record 1: attributes l: expected null, got \"x\"",
                        "6: target 'out': record 1: attributes m: expected \"z\", got nothing",
                        "6: target 'out': record 1: it has no 'table'. It has value, attributes, fieldTypes, fieldAttributes");
    }

    @Test
    void oneMissingOrExtraRecordIsOneDifference() throws IOException {
        String cases = "- {name: n, input: [{value: 1}, {value: 2}, {value: 3}], expect: {out: [%s]}}";
        assertThat(problems(PLAIN, cases.formatted("{value: 1}, {value: 3}")))
                .containsExactly("1: target 'out': an unexpected record came: {\"value\":2}");
        assertThat(problems(PLAIN, cases.formatted("{value: 1}, {value: 9}, {value: 2}, {value: 3}")))
                .containsExactly("1: target 'out': record 2 did not come: {\"value\":9}");
        assertThat(problems(PLAIN, cases.formatted(""))).hasSize(3);
        assertThat(problems(PLAIN, cases.formatted("{value: 1}, {}, {value: 3}")))
                .isEmpty();
    }

    @Test
    void errorsOfStagesAndTargetsMustBeExpectedUnlessTheyAreDiscarded() throws IOException {
        String config = """
                flows:
                  f:
                    from: in
                    stages:
                      - {id: twice, type: expression, fields: {/n: "${record:value('/n') * 2}"}}
                      - {type: remove, fields: [/x], requiredFields: [/d], onError: discard}
                    targets: [{id: lake, type: files, root: out, directory: "${record:value('/d')}"}]
                """;
        String inputs =
                "- name: n\n  input: [{value: {n: x}}, {value: {n: 1}}, {value: {n: 1, d: ../up}}, {value: {n: 2, d: a/b}}]\n  expect: {lake: [{directory: a/b}]}\n";
        assertThat(
                        problems(
                                config,
                                inputs
                                        + "  errors: [{input: 1, step: twice, message: not a whole number}, {input: 3, step: lake, code: DIRECTORY_OUTSIDE_ROOT}]"))
                .isEmpty();
        assertThat(problems(config, inputs))
                .hasSize(2)
                .allMatch(problem -> problem.contains("an unexpected error came"));
        assertThat(folder.resolve("out")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {n: 1}         | 9 | JDBC_70  | true
        {n: 1}         | 3 | JDBC_19  | true
        {}             | 1 | JDBC_90  | true
        {id: 9, ID: 1} |   | JDBC_301 | false
        """)
    void aRefusedChangeStopsTheFlowAndAnyOtherRecordDoesNot(String value, String code, String error, boolean stops)
            throws IOException {
        String config =
                "flows: {f: {from: in, targets: [{id: db, type: jdbc, url: 'jdbc:sqlite:x.db', drift: true, keys: [id]}]}}";
        assertThat(problems(config, """
            - name: n
              input: [{value: %s, attributes: {%s}}, {value: {id: 2}}]
              expect: {db: [%s]}
              errors: [{code: %s, stops: %s}]
            """.formatted(
                                value,
                                code == null ? "" : "sdc.operation.type: " + code,
                                stops ? "" : "{value: {id: 2}}",
                                error,
                                stops)))
                .isEmpty();
    }

    @Test
    void casesAreFoundInSubfoldersAndAFileOfCommentsHasNone() throws IOException {
        Files.writeString(
                Files.createDirectories(folder.resolve("a/b")).resolve("c.yml"), "- {name: deep, input: [{value: 1}]}");
        Files.writeString(Files.createDirectories(folder.resolve(".git")).resolve("c.yaml"), "{ broken");
        Files.writeString(folder.resolve("todo.yaml"), "# later");
        assertThat(CaseFile.read(folder))
                .flatMap(CaseFile::cases)
                .map(each -> each.name().toString())
                .containsExactly("deep");
    }

    @Test
    void aSavedCaseWarnsOfWhatItCannotKnow() throws IOException {
        Path config = Files.writeString(folder.resolve("config.yaml"), """
            flows:
              once: {from: in, stages: [{type: dedupe, key: "${record:stream()}", within: 1h}], targets: [{type: files, root: o, directory: "${env:get('D')}"}]}
              asks: {from: in, stages: [{type: http-client, url: "http://127.0.0.1:1/a", into: /a}], targets: [{type: discard}]}
            """);
        FlowRecord record = new FlowRecord(Route.NONE).loadJson(7, 1, "in", "web", "{}".getBytes(UTF_8));

        assertThat(SavedCase.of(ConfigLoader.loadToTest(config, Map.of()), "once", record)
                        .yaml())
                .contains(
                        "# The case starts with empty state",
                        "# The results have stand-ins",
                        "directory: unset-variable-d");
        assertThat(SavedCase.of(ConfigLoader.loadToTest(config, Map.of()), "asks", record)
                        .warnings())
                .singleElement()
                .asString()
                .contains("no expectations yet", "\"/a\"");
    }

    @Test
    void timesDriveStateAndEveryRunGivesTheSameClockAndIds() throws IOException {
        String config = """
                flows:
                  f:
                    from: in
                    stages:
                      - {type: dedupe, key: "${record:value('/id')}", within: 1h}
                      - {type: expression, fields: {/now: "${time:dateTimeToMilliseconds(time:now())}", /a: "${uuid:uuid()}", /b: "${uuid:uuid()}"}}
                    targets: [{id: out, type: discard}]
                """;
        String cases =
                "- {name: n, input: [{value: {id: 1}, at: '1970-01-01T01:00:01+01:00'}, {value: {id: 1}, after: 59m}, {after: 2m}, {value: {id: 1}}]}";
        String shown = problems(config, cases).get(0);
        assertThat(shown)
                .contains("the case expects nothing", "now: 1000,", "now: 3661000,")
                .isEqualTo(problems(config, cases).get(0));
        assertThat(Pattern.compile("[-0-9a-f]{36}").matcher(shown).results().map(MatchResult::group))
                .hasSize(4)
                .doesNotHaveDuplicates();
    }

    @Test
    void lookupsAndRequestsAreAnsweredByTheCaseAndSecretsAreNotNeeded() throws IOException {
        String config = """
                runtime: {KEY: "${env:get('KEY')}"}
                flows:
                  f:
                    from: in
                    stages:
                      - id: who
                        type: lookup
                        key: ["${record:value('/id')}", "${record:value('/land')}"]
                        into: /who
                        jdbc: {url: "${env:get('DB_URL')}", password: "${env:get('DB_PASSWORD')}", query: "SELECT name FROM people WHERE id = ? AND land = ?"}
                      - {id: rate, type: http-client, url: "${env:get('API')}/rates/${record:value('/land')}?key=${KEY}", into: /rate, onStatus: {404: pass}}
                      - {id: tag, type: lookup, key: "${record:value('/id')}", into: /tag, stream: tags, streamKey: "${record:value('/id')}"}
                    targets: [{id: out, type: files, root: out, directory: "${env:get('REGION')}"}]
                """;
        String cases = """
                - name: n
                  env: {REGION: eu}
                  input: [{value: {id: 1, t: x}, stream: tags}, {value: {id: 1, land: de}}, {value: {id: 2, land: xx}}]
                  expect:
                    out:
                      - {directory: eu, value: {id: 1, land: de, who: {name: Ada}, rate: {r: 1.10}, tag: {id: 1, t: x}}}
                      - {value: {id: 2, land: xx, who: null, tag: null}, attributes: {httpClientStatus: 404}}
                  lookups:
                """;
        String rows = "    who: {'1, de': {name: Ada}}\n";
        assertThat(
                        problems(
                                config,
                                cases + rows
                                        + "    rate: {'/rates/de?key=***': {body: {r: 1.10}}, '/rates/xx?key=***': {status: 404}}"))
                .isEmpty();
        assertThat(problems(config, cases + rows))
                .singleElement()
                .asString()
                .contains("stage 'rate'", "\"/rates/de?key=***\"");
        assertThat(problems(config, cases)).singleElement().asString().contains("stage 'who'", "'1, de'");
    }

    @Test
    void aChangeReachesItsTableWithItsOperation() throws IOException {
        String config = """
                flows:
                  f:
                    from: in
                    stages: [{type: expression, fields: {/was: "${record:before('/n')}"}}]
                    targets:
                      - {id: db, type: jdbc, url: "${env:get('URL')}"}
                      - {id: log, type: jdbc, url: "jdbc:sqlite:x.db", mode: append}
                      - {id: es, type: elasticsearch, url: "${env:get('ES')}", documentId: "${record:value('/n')}"}
                      - {id: web, type: http-client, url: "${env:get('HOOK')}"}
                      - {id: next, type: stream, stream: "by.${record:value('/n')}", pattern: "by.*"}
                """;
        assertThat(problems(config, """
                - name: n
                  env: {HOOK: "https://hooks.example/services/secret"}
                  input:
                    - {value: {n: 2, day: 2026-01-02}, before: {n: 1}, change: {Q_H_OPERATION: UPDATE}, attributes: {jdbc.cdc.table: People}, fieldTypes: {/day: DATE}}
                  expect:
                    db: [{table: People, operation: update, value: {n: 2, day: 2026-01-02, was: 1}, fieldTypes: {/day: DATE}}]
                    log: [{table: People__ct, operation: insert}]
                    es: [{index: people, operation: update, id: 2}]
                    web: [{method: POST, url: "https://hooks.example/***"}]
                    next: [{stream: by.2}]
                """.replace("jdbc.cdc.table", TableAttributes.TABLE)))
                .isEmpty();
        assertThat(folder.resolve("x.db")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            flow: g, input: [{value: 1}] | there is no flow 'g'
            input: [{value: 1}], expect: {ot: []} | there is no target 'ot'. Did you mean
            input: [{value: 1}], lookups: {s: {}} | there is no stage 's'
            input: [{value: 1, stream: other}] | does not read the stream 'other'
            input: [{value: 1, at: 2026-01-01}] | is not a time with a zone
            input: [{value: 1}, {value: 1, at: "2020-01-01T00:00:00Z"}] | is received before the one above it
            input: [{value: 1, change: {Q_H_USER: me}}] | a change needs Q_H_OPERATION
            input: [{value: {a: x}, fieldTypes: {/a: DAY}}] | DAY
            """)
    void aCaseThatDoesNotFitItsFlowFails(String keys, String expected) throws IOException {
        assertThat(problems(PLAIN, "- {name: n, " + keys + "}"))
                .singleElement()
                .asString()
                .contains(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            name: n | cases.yaml:1: expected a list of cases
            - {name: n, input: [{id: 1}]} | 'value' is required
            - {name: n, input: [{value: {zip: 01234}}]} | 01234 could be a number or text
            - {name: n, input: [{value: 1}], expected: {}} | case 1.expected: unknown key. Did you mean
            - {name: n, input: [{value: &a [*a]}]} | an alias of itself
            - {name: n} | 'input' is required
            """)
    void aMalformedFileIsRefusedWithItsLine(String text, String expected) {
        assertThatThrownBy(() -> problems(PLAIN, text))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"b\":1,\"2026\":2,\"a\":4,\"a\":5,\"\":{},\"<<\":[],\"null\":null}",
                "[\"007\",\"true\",\"null\",\"~\",\"\",\" x \",\"1e3\",\"a: b #c\",\"${x}\",\"- x\",\"Null\",\"x \"]",
                "[12345678901234567890123,80.10,-0,1E+400,1e-7,true]",
                "\"\\u0000\\u007f\\u0085\\u2028\\ufeff\\n\\t é 😀 \\\\\""
            })
    void aSavedRecordIsReadBackAsItWasAndPasses(String json) throws IOException {
        Path config = Files.writeString(folder.resolve("config.yaml"), PLAIN);
        FlowRecord record =
                new FlowRecord(Route.NONE).loadJson(7, 1_798_191_000_123_456L, "in", "web", json.getBytes(UTF_8));
        record.attributes().put("x-note", "${no} 1");
        String saved = SavedCase.of(ConfigLoader.loadToTest(config, Map.of()), "f", record)
                .yaml();

        FlowCase.Input input = CaseFile.parse(saved).input().get(0);
        assertThat(tokens(input.value().source())).isEqualTo(tokens(json));
        assertThat(input.at()).isEqualTo("2026-12-25T09:30:00.123456Z");
        assertThat(input.attributes()).hasToString("{x-note=${no} 1}");
        assertThat(problems(PLAIN, saved + saved)).isEmpty();
    }

    private static List<String> tokens(String json) throws IOException {
        List<String> tokens = new ArrayList<>();
        try (JsonParser parser = new JsonFactory().createParser(json)) {
            while (parser.nextToken() != null) {
                tokens.add(parser.currentToken() + " " + parser.getText());
            }
        }
        return tokens;
    }

    /** The problems of the first case, each from its line on. */
    private List<String> problems(String config, String cases) throws IOException {
        Path file = Files.writeString(folder.resolve("cases.yaml"), cases);
        return new CaseRunner(Files.writeString(folder.resolve("config.yaml"), config))
                .run(CaseFile.read(file).get(0), 0).problems().stream()
                        .map(text -> text.replace(file + ":", ""))
                        .toList();
    }
}
