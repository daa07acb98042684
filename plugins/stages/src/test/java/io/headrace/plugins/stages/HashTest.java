package io.headrace.plugins.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.record.ChangeHeader;
import io.headrace.testkit.StageHarness;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashTest {
    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            {type: hash, fields: [/a]} → {"a":"x"} → {"a":"2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881"}
            {type: hash, algorithm: md5} → [1,true,1.5,null,{"a":"x"}] → ["4352d88a78aa39750bf70cd6f27bcaa5","55a54008ad1ba589aa210d2629c1df41","7572bcab1358256a6469b8f1227ae9d8",null,{"a":"9dd4e461268c8034f5c8564e155c67a6"}]
            {type: convert, fields: {"[0]": long, "[1]": decimal, "[2]": datetime, "[3]": float}}, {type: hash, algorithm: md5} → [1,"1.50",1678370707250,0.1] → ["33cdeccccebe80329f1fdbee7f5874cb","a6acbd7fe3dcc4f4328712278f6da218","ec999060df66992e05ac6e206ad9a084","14cd2522759e7709918c5e1c87395efa"]
            {type: hash, algorithm: md5, fields: [/a, "/*"]} → {"a":"secret","a":"x"} → {"a":"9dd4e461268c8034f5c8564e155c67a6"}
            {type: hash, algorithm: md5, fields: [/a, /p, /z], into: /h, separator: "|"} → {"a":"1","p":"2"} → {"a":"1","p":"2","h":"9d82d85489c6ae4f97dc403649a98653"}
            {type: hash, algorithm: md5, fields: [/a], separator: "\\0"} → {"a":"x"} → {"a":"50be5485f84a58d460ffa25ebf1012c7"}
            {type: hash, algorithm: md5, into: /h} → {"b":"2","a":"1","c":null} → {"b":"2","a":"1","c":null,"h":"c20ad4d76fe97759aa27a0c99bff6710"}
            {type: hash, algorithm: md5, fields: [/z], into: /h} → {} → {}
            {type: hash, algorithm: md5, fields: [/z], onMissing: error} → {} → FIELD_MISSING
            {type: hash, algorithm: md5, fields: [/a], onMissing: error} → {"a":[1]} → NOT_HASHABLE
            """)
    void turnsAnInputInto(String stages, String input, String expected) {
        try (StageHarness harness = StageHarness.ofStages(stages)) {
            assertThat(String.join(" ", harness.run(input).outcomes())).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            {type: hash, separator: ab} → not one character
            {type: hash, into: "/*"} → is a pattern
            """)
    void refusesAConfig(String stages, String message) {
        assertThatThrownBy(() -> StageHarness.ofStages(stages)).hasMessageContaining(message);
    }

    @Test
    void putsTheDigestInAnAttributeAndLeavesTheFields() {
        try (StageHarness hash = StageHarness.of(new Hash(), "algorithm: md5, attribute: digest")) {
            StageHarness.Emitted record = hash.run("{\"a\":\"x\"}").records().get(0);
            assertThat(record.value()).isEqualTo("{\"a\":\"x\"}");
            assertThat(record.attributes()).containsEntry("digest", "9dd4e461268c8034f5c8564e155c67a6");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', textBlock = """
            {type: rename, fields: {/id: /key}}
            {type: rename, matching: {"/i.": /key}}
            {type: map, name: key}
            {type: map, path: /key}
            """)
    void givesTheCopiesOfAMovedColumnTheColumnsDigest(String move) {
        String stages = "{type: convert, fields: {/id: long}}, " + move
                + ", {type: hash, algorithm: md5, fields: [/key]}"
                + ", {type: expression, fields: {/old: \"${record:before('/id')}\"}}";
        try (StageHarness harness = StageHarness.ofStages(stages)) {
            StageHarness.Emitted change = harness.run(
                            "{\"id\":1}",
                            Map.of(
                                    ChangeHeader.Q_H_OPERATION.storedName(),
                                    "UPDATE",
                                    ChangeHeader.BEFORE,
                                    "{\"id\":1}",
                                    "jdbc.primaryKey.after.id",
                                    "1"))
                    .records()
                    .get(0);
            String digest = "33cdeccccebe80329f1fdbee7f5874cb";
            assertThat(change.value()).isEqualTo("{\"key\":\"" + digest + "\",\"old\":\"" + digest + "\"}");
            assertThat(change.attributes()).containsEntry("jdbc.primaryKey.after.id", digest);
        }
    }
}
