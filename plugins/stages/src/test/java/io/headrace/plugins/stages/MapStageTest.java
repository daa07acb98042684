package io.headrace.plugins.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.testkit.StageHarness;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MapStageTest {
    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            {type: map, name: "${str:replaceAll(f:name(), ('attr\\\\\\\\|aw:|aw:'), '')}"} → {"aw:o":[{"attr|aw:n":"1","aw:c":[{"value":1.10}]}],"z":{ "y":1 }} → {"z":{ "y":1 },"o":[{"n":"1","c":[{"value":1.10}]}]}
            {type: map, where: "${str:matches(f:value(), '^\\\\\\\\-?\\\\\\\\d+\\\\\\\\.\\\\\\\\d+$')}", value: "${0.0 + f:value()}"} → {"a":"-1.50","l":["x",{"b":"2.0"}],"c":"3"} → {"a":-1.5,"l":["x",{"b":2.0}],"c":"3"}
            {type: map, value: "${f:path()} ${f:name()} ${field:field()} ${f:index()} ${f:type()} ${f:parentPath()}"} → {"a b":[1],"c":null} → {"a b":["/'a b'[0] a b a b 0 INTEGER /'a b'"],"c":"/c c c -1 STRING "}
            {type: map, where: "${f:hasSiblingWithValue('k', 1) && f:hasSiblingWithName('v')}", value: "${f:getSiblingWithName('k') + f:parent().v}"} → [{"k":1,"v":2},{"k":"1","v":2},{"k":1}] → [{"k":3,"v":3},{"k":"1","v":2},{"k":1}]
            {type: expression, fieldAttributes: {/a: {unit: m}}}, {type: map, name: "${f:name()}2"}, {id: v, type: map, value: "${f:attribute('unit')}"} → {"a":1} → {"a2":"m"}
            {type: map, fields: [/a, "/l[*]"], value: "${null}"} → {"a":{"x":1},"l":[1],"b":2} → {"a":null,"l":[null],"b":2}
            {type: map, fields: [/a], value: "${null}"}, {id: t, type: expression, fields: {/: "${record:type('/a')}"}} → {"a":1.5} → "DOUBLE"
            {type: map, fields: [/a, /a], value: "${f:value() + 1}"} → {"a":0,"a":1} → {"a":2}
            {type: map, fields: [/z], value: 1} → {"a": 1} → {"a": 1}
            {type: map, fields: ["/z/*"], value: 1, onMissing: error} → {"a":1} → FIELD_MISSING
            {type: map, value: "${f:value() + 1}"} → {"a":"x"} → CTRCMN_0100
            {type: convert, fields: {/a: long}}, {type: map, value: "${f:value()}"}, {id: t, type: expression, fields: {/: "${record:type('/a')}"}} → {"a":1} → "LONG"
            {type: convert, fields: {/a: date}}, {type: map, value: "${str:trim(f:value())}"}, {id: t, type: expression, fields: {/: "${record:type('/a')}"}} → {"a":"2026-12-25"} → "STRING"
            {type: convert, fields: {"/a[0]/b": date}}, {type: map, name: "${str:toUpper(f:name())}"}, {id: t, type: expression, fields: {/: "${record:type('/A[0]/B')}"}} → {"a":[{"b":"2026-12-25"}]} → "DATE"
            {type: map, name: "${str:toLower(f:name())}"} → {"a":1,"A":2} → FIELD_EXISTS
            {type: map, name: x} → {"a":1,"b":2} → FIELD_EXISTS
            {type: map, name: "${f:name() == 'a' ? 'b' : 'a'}"} → {"a":1,"b":2} → {"b":1,"a":2}
            {type: map, fields: [/a], name: b, keepOriginal: true} → {"a":[1]} → {"a":[1],"b":[1]}
            {type: map, where: "${f:value() > 1}", path: "/big/${f:name()}"} → {"a":1,"b":2,"l":[3,1,4]} → {"a":1,"l":[1],"big":{"b":2,"l":[3,4]}}
            {type: map, fields: [/a], path: /l} → {"a":1,"l":[0]} → {"l":[1]}
            {type: map, fields: [/a], path: /l, append: true, keepOriginal: true} → {"a":1,"l":[0]} → {"a":1,"l":[0,1]}
            {type: map, fields: [/a], path: /b} → {"a":1,"b":2} → FIELD_EXISTS
            {type: map, path: "${f:path()}"} → {"a":[1]} → {"a":[1]}
            {type: map, path: "${f:name()}"} → {"a":1} → BAD_PATH
            {type: convert, fields: {/a/b/n: long}}, {type: map, fields: [/a], path: /a/b/c, keepOriginal: true} → {"a":{"b":{"n":1}}} → {"a":{"b":{"n":1,"c":{"b":{"n":1}}}}}
            {type: map, path: /sum, aggregate: "${sum(fields)}"} → {"a":1,"sum":2} → {"sum":3}
            {type: map, path: /p, aggregate: "${asFields(map(fields, previousPath()))}"} → {"a":1,"b":1} → {"p":["/a","/b"]}
            {type: map, path: /p, aggregate: "${map(fields, fieldByPreviousPath())}"} → {"a":1,"b":null} → {"p":[{"/a":1},{"/b":null}]}
            {type: remove, fields: ["/*", "/l[*]"], where: "${f:value() == null}"} → {"a":null,"b":0,"l":[null,1,null]} → {"b":0,"l":[1]}
            {type: convert, fields: {"/l[1]": long}}, {type: remove, fields: ["/l[*]"], where: "${f:index() == 0}"}, {id: t, type: expression, fields: {/: "${record:type('/l[0]')}"}} → {"l":[0,1]} → "LONG"
            {type: expression, fields: {/a/b: "${field:field()}"}} → {} → {"a":{"b":"b"}}
            """)
    void turnsAnInputInto(String stages, String input, String expected) {
        try (StageHarness harness = StageHarness.ofStages(stages)) {
            assertThat(String.join(" ", harness.run(input).outcomes())).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            {type: map} → exactly one of value, name and path
            {type: map, name: a, value: 1} → exactly one of value, name and path
            {type: map, value: 1, append: true} → only with path
            {type: map, fields: ["/l[*]"], name: a} → have no name
            {type: filter, keep: "${f:value() > 1}"} → keep: column 3: f:value() works only in these settings
            {type: map, value: 1, when: "${f:index() > 1}"} → when: column 3: f:index() works only
            {type: expression, fields: {/a: "${f:name()}"}} → f:name() works only
            {type: expression, attributes: {a: "${field:field()}"}} → field:field() works only
            {type: map, value: "${sum(fields)}"} → fields works only in these settings: aggregate
            {type: map, path: /a, aggregate: "${f:value()}"} → f:value() works only
            {type: flatten, separator: "${f:name()}"} → f:name() works only
            """)
    void refusesAConfig(String stages, String message) {
        assertThatThrownBy(() -> StageHarness.ofStages(stages)).hasMessageContaining(message);
    }

    @Test
    void namesTheFieldForWhichAnExpressionFails() {
        try (StageHarness map = StageHarness.of(new MapStage(), "value: \"${f:value() + 1}\"")) {
            assertThat(map.run("{\"l\":[1,\"x\"]}").faults().get(0)).hasMessageContaining("for /l[1]:");
        }
    }

    @Test
    void renamesEveryFieldOfAWideRecord() {
        String wide = IntStream.range(0, 20_000)
                .mapToObj(i -> "\"a" + i + "\":" + i)
                .collect(Collectors.joining(",", "{", "}"));
        try (StageHarness map = StageHarness.of(new MapStage(), "name: \"${str:toUpper(f:name())}\"")) {
            assertThat(map.run(wide).values()).containsExactly(wide.replace('a', 'A'));
        }
    }
}
