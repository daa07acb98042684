package io.headrace.plugins.stages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.stage.Chain;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.InternalAttribute;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.Route;
import io.headrace.kit.config.Settings;
import io.headrace.server.config.ConfigLoader;
import io.headrace.testkit.StageHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StagesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            {type: expression, fields: {/b/c: "${record:value('/a') + 1}", /d: "${record:value('/b/c')}x", /e: 5, /f: "5", /g: null}} → {"a": 1} → {"a": 1,"b":{"c":2},"d":"2x","e":5,"f":"5","g":null}
            {type: expression, fields: {/: "${record:value('/a')}"}} → {"a":{"b":1.10}} → {"b":1.10}
            {type: expression, fields: {/a: "${1 / 0}"}} → {} → EXPR_03
            {type: expression, fields: {/a/b: 1}} → {"a":1} → EXPR_04
            {type: expression, fieldAttributes: {/z: {unit: m}}} → {} → EXPR_05
            {type: expression, fieldAttributes: {/a: {unit: m}}}, {type: rename, fields: {/a: /b}}, {id: x, type: expression, fields: {/u: "${record:fieldAttribute('/b', 'unit')}"}} → {"a":1} → {"b":1,"u":"m"}
            {type: filter, keep: "${record:value('/a') > 1}"} → {"a":1} → ``
            {type: filter, keep: "${record:value('/a') > 1}"} → {"a":"x"} → CTRCMN_0100
            {type: filter, keep: false, when: "${record:exists('/z')}"} → {"a":1} → {"a":1}
            {type: filter, keep: true, requiredFields: [/a], preconditions: ["${true}"]} → {"a":null} → {"a":null}
            {type: filter, keep: true, requiredFields: /z} → {} → COMMON_0001
            {type: filter, keep: true, preconditions: "${1 > 2}"} → {} → COMMON_0001
            {type: split} → [1, {"a":[]}] → 1 {"a":[]}
            {type: split, field: /l, keepParent: true} → {"a":1,"l":[2,3],"z":4} → {"a":1,"l":2,"z":4} {"a":1,"l":3,"z":4}
            {type: split}, {id: again, type: split} → [[1,2],3,[4]] → 1 2 NOT_A_LIST 4
            {type: keep, fields: [/z, "/l[*]/a", /m/none]} → {"l":[{"a":1,"b":2},{"b":3},{"a":{"c":4}}],"m":{"x":1},"z":1.0} → {"l":[{"a":1},{"a":{"c":4}}],"z":1.0}
            {type: keep, fields: [/a]} → 1 → NO_FIELDS
            {type: remove, fields: [/a, "/l[*]", "/*/s", /none]} → {"a":1,"l":[1,2],"m":{"s":1,"t":2},"a":2} → {"l":[],"m":{"t":2}}
            {type: rename, fields: {/a: /a/inner, /none: /x}} → {"a":1} → {"a":{"inner":1}}
            {type: rename, fields: {/a: /b}} → {"a":1,"b":2} → FIELD_EXISTS
            {type: rename, fields: {/a: /b}, overwrite: true} → {"a":1,"b":2} → {"b":1}
            {type: flatten} → {"a":{"b":1,"e":{}},"c":[2,[3]]} → {"a.b":1,"a.e":{},"c.0":2,"c.1.0":3}
            {type: flatten, field: /m, lists: false, separator: _} → {"m":{"a":{"b":[1]}},"n":{"o":1}} → {"m":{"a_b":[1]},"n":{"o":1}}
            {type: flatten} → {"a.b":1,"a":{"b":2}} → FIELD_EXISTS
            {type: convert, fields: {/i: integer, /s: string, /b: boolean, /e: long, /d: double}} → {"i":" 7 ","s":1.10,"b":"Yes","e":"","d":"2"} → {"i":7,"s":"1.10","b":true,"e":null,"d":2.0}
            {type: convert, fields: {"[*]": decimal}, scale: 2} → ["-0.05",1.2,null] → [-0.05,1.20,null]
            {type: convert, fields: {/: decimal}, scale: 2} → 0.125 → CONVERSION_FAILED
            {type: convert, fields: {/: integer}} → 3000000000 → CONVERSION_FAILED
            {type: convert, fields: {/: date}, dateFormat: dd.MM.yyyy} → "30.02.2026" → CONVERSION_FAILED
            {type: convert, fields: {/: date}, dateFormat: dd.MM.yyyy} → "01.02.26" → CONVERSION_FAILED
            {type: convert, fields: {/: date}, dateFormat: dd.MM.yyyy, timeZone: Europe/Oslo} → "01.01.0001" → "0001-01-01"
            {type: convert, fields: {/: date}, dateFormat: "YYYY-MM-dd'Y'"} → "2026-07-14Y" → "2026-07-14"
            {type: convert, fields: {/: date}} → "20261225" → CONVERSION_FAILED
            {type: convert, fields: {/: date}, dateFormat: yyyyMMdd} → 20261225 → "2026-12-25"
            {type: convert, fields: {/: datetime}} → 1678370707250 → "2023-03-09T14:05:07.250Z"
            {type: convert, fields: {/a: datetime, /b: date, /c: zoned_datetime, /d: time}, timeZone: Europe/Oslo} → {"a":"2026-12-25 10:00","b":0,"c":"2026-07-01T12:00:00-05:00","d":"09:30"} → {"a":"2026-12-25T09:00:00Z","b":"1970-01-01","c":"2026-07-01T12:00:00-05:00","d":"09:30:00"}
            {type: convert, fields: {"/m/l[1]": date}}, {type: keep, fields: ["/m/l[1]"]}, {type: flatten}, {type: expression, fields: {/: "${record:type('/m.l.0')}"}} → {"m":{"l":[0,"2026-12-25"]}} → "DATE"
            {type: convert, fields: {/a: decimal, /b: long, /c: double, /d: decimal}, locale: de} → {"a":"-1.234.567,50","b":"12.000","c":",5","d":12.000} → {"a":-1234567.50,"b":12000,"c":0.5,"d":12.000}
            {type: convert, fields: {/: decimal}, locale: de} → "12.5" → CONVERSION_FAILED
            {type: convert, fields: {/: decimal}, locale: de} → "0.125" → CONVERSION_FAILED
            {type: convert, fields: {/: decimal}, locale: en} → "1,5" → CONVERSION_FAILED
            {type: convert, fields: {/: decimal}, locale: fr} → "1 234,5" → 1234.5
            {type: convert, fields: {/: decimal}, locale: de_CH} → "1'234.5" → 1234.5
            {type: convert, fields: {/: long}, locale: en-IN} → "12,34,567" → 1234567
            {type: convert, fields: {/: date}, locale: de, dateFormat: d. MMMM yyyy} → "3. März 2026" → "2026-03-03"
            {type: convert, fields: {/a: datetime, /b: datetime}, epoch: seconds} → {"a":1678370707,"b":"-0.25"} → {"a":"2023-03-09T14:05:07Z","b":"1969-12-31T23:59:59.750Z"}
            {type: convert, fields: {/a: long, /b: decimal, /c: long}, epoch: seconds} → {"a":"2024-01-01T00:00:00.5Z","b":"2024-01-01T00:00:00.5Z","c":"7"} → {"a":1704067200,"b":1704067200.5,"c":7}
            {type: convert, fields: {/: datetime}} → "2026-12-31 04:58:45,310" → "2026-12-31T04:58:45.310Z"
            {type: convert, fields: {/: datetime}, epoch: nanoseconds} → 1678370707000000001 → "2023-03-09T14:05:07.000000001Z"
            {type: convert, fields: {/: datetime}, epoch: seconds} → 1678370707250 → CONVERSION_FAILED
            {type: convert, fields: {/: datetime}}, {id: back, type: convert, fields: {/: long}, epoch: microseconds} → 1678370707250 → 1678370707250000
            {type: convert, fields: {/a: decimal}, precision: 4, scale: 2}, {type: expression, fields: {/p: "${record:fieldAttribute('/a', 'precision')}"}} → {"a":"99.5"} → {"a":99.50,"p":"4"}
            {type: convert, fields: {/: decimal}, precision: 4, scale: 2} → 100 → CONVERSION_FAILED
            {type: mask, fields: ["/*"], regex: '^(.).*(@.*)', showGroups: [1, 2]} → {"a":"ada@example.org","b":"none"} → {"a":"axx@example.org","b":"xxxx"}
            {type: mask, fields: ["/*"], keepLast: 2} → {"a":"s🙂cret","b":1234,"c":"ab","d":null,"e":["xyz"]} → {"a":"xxxxet","b":"xx34","c":"xx","d":null,"e":["xyz"]}
            {type: mask, fields: [/a], regex: '\\d+', character: "$", keepLength: false} → {"a":"old 1","a":"pin 12"} → {"a":"pin $$$$$$$$$$"}
            """)
    void turnsAnInputInto(String stages, String input, String expected) {
        try (StageHarness harness = StageHarness.ofStages(stages)) {
            assertThat(String.join(" ", harness.run(input).outcomes())).isEqualTo(expected);
        }
    }

    @Test
    void internalAttributesAreTrueAfterEveryStage() throws IOException {
        List<String> seen = new ArrayList<>();
        run(
                "{id: fix, type: filter, keep: true}, {id: off, type: filter, keep: true, when: false}, {id: cut, type: split}, {id: end, type: filter, keep: true}",
                "[1]",
                new Chain.RecordSink() {
                    @Override
                    public void observe(StepConfig stage, FlowRecord record) {
                        seen.add(Arrays.stream(InternalAttribute.values())
                                .map(attribute -> attribute.of(record))
                                .collect(Collectors.joining(" ")));
                    }

                    @Override
                    public void accept(FlowRecord record) {}

                    @Override
                    public void reject(String part, StepConfig stage, RecordFault fault) {
                        throw fault;
                    }
                });
        assertThat(seen)
                .containsExactly(
                        "in in::42 in:fix in::42::in:fix in::42::in",
                        "in in::42_0 in:fix:cut in::42_0::in:fix:cut in::42::in:fix",
                        "in in::42_0 in:fix:cut:end in::42_0::in:fix:cut:end in::42_0::in:fix:cut");
    }

    private void run(String stages, String input, Chain.RecordSink sink) throws IOException {
        Path file = Files.writeString(folder.resolve("c.yaml"), "flows: {f: {from: s, stages: [" + stages + "]}}");
        FlowConfig flow = ConfigLoader.load(file, Map.of(), null).flow("f");
        Route route = flow.route("f", 1, Instant.EPOCH);
        new Chain(flow, route, Settings.defaults(Limits.class), sink)
                .run(new FlowRecord(route)
                        .loadJson(42, 0, "s", "in", input.getBytes(UTF_8))
                        .wrapPayload(
                                PayloadKind.JSON,
                                new UnsafeBuffer(input.getBytes(UTF_8)),
                                0,
                                input.getBytes(UTF_8).length));
    }
}
