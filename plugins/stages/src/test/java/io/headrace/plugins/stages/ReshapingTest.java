package io.headrace.plugins.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.testkit.StageHarness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReshapingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            {type: rename, matching: {"/data_stations_(.*)": "/$1"}} → {"data_stations_id":1,"x":2,"data_stations_m":{"a":1}} → {"x":2,"id":1,"m":{"a":1}}
            {type: rename, fields: {/a: /p_a}, matching: {"/p_(.*)": "/q/$1"}} → {"a":1} → {"q":{"a":1}}
            {type: rename, matching: {'/l\\[(\\d+)\\]': "/e$1"}} → {"l":[1,2]} → {"l":[],"e0":1,"e1":2}
            {type: rename, matching: {"/._(.*)": "/$1"}} → {"a_x":1,"b_x":2} → FIELD_EXISTS
            {type: rename, matching: {"/._(.*)": "/$1"}, overwrite: true} → {"a_x":1,"b_x":2} → {"x":2}
            {type: rename, matching: {"/a.*": /x, "/.*b": /y}} → {"ab":1} → AMBIGUOUS_MATCH
            {type: rename, matching: {"/z.*": /x}, onMissing: error} → {"a":1} → FIELD_MISSING
            {type: rename, fields: {/z: /x}, onMissing: error} → {"a":1} → FIELD_MISSING
            {type: rename, fields: {/: /Data}} → {"Data": 1} → {"Data":{"Data": 1}}
            {type: convert, fields: {/a: date}}, {type: rename, fields: {/: /Data}}, {id: t, type: expression, fields: {/: "${record:type('/Data/a')}"}} → {"a":0} → "DATE"
            {type: rename, fields: {/Data: /}} → {"Data":{"a":1}} → {"a":1}
            {type: rename, fields: {/Data: /}} → {"Data":{"a":1},"b":2} → FIELD_EXISTS
            {type: rename, fields: {/Data: /}, overwrite: true} → {"Data":{"a":1},"b":2} → {"a":1}
            {type: rename, fields: {/m: /}, merge: true} → {"m":{"m":1,"a":2},"b":3} → {"b":3,"m":1,"a":2}
            {type: rename, fields: {/a: /b}, merge: true} → {"a":{"x":1},"b":{"x":2}} → FIELD_EXISTS
            {type: rename, fields: {/a: /b}, merge: true, overwrite: true} → {"a":{"x":1},"b":{"x":2,"y":3}} → {"b":{"x":1,"y":3}}
            {type: rename, fields: {/a: /b, /b: /c}, merge: true} → {"a":[1],"b":[2]} → {"c":[2,1]}
            {type: convert, fields: {"/a[0]": long}}, {type: rename, fields: {/a: /b}, merge: true}, {id: t, type: expression, fields: {/: "${record:type('/b[1]')}"}} → {"a":[1],"b":[2]} → "LONG"
            {type: rename, fields: {/a: /b}, merge: true} → {"a":[1],"b":{}} → CANNOT_MERGE
            {type: order, fields: [/b, /m/x, "/l[0]", /a]} → {"a":{"z":1},"b":1.10,"m":{"x":3},"l":[4]} → {"b":1.10,"m.x":3,"l[0]":4,"a":{"z":1}}
            {type: order, fields: [/b, /z], as: list, defaultValue: 0, ignore: [/a]} → {"a":1,"b":2} → [2,0]
            {type: order, fields: [/z], defaultValue: "${null}", onExtra: drop} → {"a":1} → {"z":null}
            {type: order, fields: [/z]} → {} → FIELD_MISSING
            {type: order, fields: [/m/x]} → {"m":{"x":1,"y":2}} → FIELD_EXTRA
            {type: convert, fields: {/a: long}}, {type: order, fields: [/a], as: list}, {id: t, type: expression, fields: {/: "${record:type('[0]')}"}} → {"a":1} → "LONG"
            {type: separate, field: /t, separator: ",", into: [/a, /b]} → {"t":"1,2,3"} → {"t":"1,2,3","a":"1","b":"2,3"}
            {type: separate, field: /t, separator: ", *", into: [/a], rest: /r, keepOriginal: false} → {"t":"1, 2,3,,"} → {"a":"1","r":["2","3"]}
            {type: separate, field: /t, separator: ",", into: [/a], rest: /r, keepOriginal: false} → {"t":"1"} → {"a":"1"}
            {type: separate, field: /t, separator: ",", into: [/t/a, /t/b], keepOriginal: false} → {"t":"1,2"} → {"t":{"a":"1","b":"2"}}
            {type: separate, field: /t, separator: ",", into: [/a, /b]} → {"t":"1"} → TOO_FEW_PIECES
            {type: separate, field: /t, separator: ",", into: [/a, /b], onTooFew: pass} → {} → {"a":null,"b":null}
            {type: separate, field: /t, separator: ",", into: [/a]} → {"t":[]} → NOT_TEXT
            {type: fail} → {} → SENT_TO_ERROR
            {type: mask, fields: ["/*"], template: "xxx-##"} → {"a":"123456789","b":"12"} → {"a":"xxx-56","b":"xx"}
            {type: flatten, field: /a, into: /} → {"a":{"b":{"c":1},"l":[2]},"z":3} → {"z":3,"b.c":1,"l.0":2}
            {type: flatten, field: /a, into: /f, keepOriginal: true} → {"a":{"b":1}} → {"a":{"b":1},"f":{"b":1}}
            {type: flatten, field: /a, into: /} → {"a":{"b":1},"b":2} → FIELD_EXISTS
            {type: flatten, field: /a, into: /, overwrite: true} → {"a":{"b":1},"b":2} → {"b":1}
            {type: flatten, field: /a, into: /b} → {"a":{"b":1},"b":2} → NOT_A_MAP
            {type: split, field: /l, keepParent: true, into: /e, nameInto: /i} → {"l":["x","y"],"a":1} → {"a":1,"e":"x","i":0} {"a":1,"e":"y","i":1}
            {type: split, field: /l, keepParent: true, into: /e, keepList: true} → {"l":[1]} → {"l":[1],"e":1}
            {type: split, field: /m, keepParent: true, maps: true, nameInto: /k} → {"m":{"a":1,"b":2},"z":0} → {"m":1,"z":0,"k":"a"} {"m":2,"z":0,"k":"b"}
            {type: split, field: /l, keepParent: true, nameInto: /l/i} → {"l":[1,{}]} → EXPR_04 {"l":{"i":1}}
            {type: split, maps: true} → {"a":1,"b":[2]} → 1 [2]
            {type: split} → {"a":1} → NOT_A_LIST
            {type: convert, fields: {"/l[1]": long}}, {type: split, field: /l, keepParent: true, into: /e}, {id: t, type: expression, fields: {/: "${record:type('/e')}"}} → {"l":[1,2]} → "INTEGER" "LONG"
            {type: convert, fields: {/a: decimal, /b: integer}, scale: 2, rounding: half_up} → {"a":0.125,"b":"-1.5"} → {"a":0.13,"b":-2}
            {type: convert, types: {integer: string, boolean: integer}} → {"a":1,"l":[{"b":2},true,1.5]} → {"a":"1","l":[{"b":"2"},1,1.5]}
            {type: convert, types: {integer: long}}, {id: t, type: expression, fields: {/: "${record:type('/e')}"}} → {"e":1} → "LONG"
            {type: convert, types: {string: integer}} → {"a":"x"} → CONVERSION_FAILED
            """)
    void turnsAnInputInto(String stages, String input, String expected) {
        try (StageHarness harness = StageHarness.ofStages(stages)) {
            assertThat(String.join(" ", harness.run(input).outcomes())).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            {type: rename} → 'fields' is required
            {type: rename, matching: {/a: /$1}} → uses a group
            {type: order, fields: [/a/b, /a.b]} → would get the key a.b
            {type: separate, field: /t, separator: x} → 'into' is required
            {type: mask, fields: [/a], template: "#", keepLast: 1} → template decides
            {type: flatten, overwrite: true} → only with into
            {type: split, into: /e} → Add keepParent
            {type: convert, types: {map: string}} → a map or a list
            """)
    void refusesAConfig(String stages, String message) {
        assertThatThrownBy(() -> StageHarness.ofStages(stages)).hasMessageContaining(message);
    }

    @Test
    void failGivesTheErrorRecordItsMessage() {
        try (StageHarness fail = StageHarness.of(new Fail(), "message: \"No order ${record:value('/id')}\"")) {
            assertThat(fail.run("{\"id\":7}").faults().get(0)).hasMessage("No order 7");
        }
    }
}
