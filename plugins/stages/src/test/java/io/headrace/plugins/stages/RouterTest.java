package io.headrace.plugins.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.testkit.StageHarness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouterTest {
    private static final String ROUTE = """
            {type: route, lanes: {big: "${record:value('/n') > 10}", even: "${record:value('/n') % 2 == 0}"}, otherwise: rest}""";

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            {type: expression, lane: big, fields: {/big: true}} → 12 → {"n":12,"big":true} {"n":12}
            {type: expression, lane: big, fields: {/big: true}} → 4 → {"n":4}
            {type: filter, lane: even, keep: false} → 12 → {"n":12}
            {type: filter, lane: [even, rest], keep: false} → 3 → ``
            {type: expression, fields: {/all: 1}} → 12 → {"n":12,"all":1} {"n":12,"all":1}
            {type: expression, lane: even, fields: {/x: "${1 / 0}"}} → 12 → {"n":12} EXPR_03
            {id: r, type: route, lane: big, lanes: {huge: true}}, {type: expression, lane: big, fields: {/big: true}} → 11 → {"n":11,"big":true}
            """)
    void eachLaneHasItsOwnCopy(String stages, int n, String outcomes) {
        try (StageHarness flow = StageHarness.ofStages(ROUTE + ", " + stages)) {
            assertThat(String.join(" ", flow.run("{\"n\":" + n + "}").outcomes()))
                    .isEqualTo(outcomes);
        }
    }

    @Test
    void aLaneMustBeMadeOnceAndBeforeItIsUsed() {
        assertThatThrownBy(() -> StageHarness.ofStages(ROUTE + ", {type: flatten, lane: evn}"))
                .hasMessageContainingAll("stages[1].lane", "'evn'", "even");
        assertThatThrownBy(() -> StageHarness.ofStages("{type: flatten, lane: big}, " + ROUTE))
                .hasMessageContaining("Add a route stage before");
        assertThatThrownBy(() -> StageHarness.ofStages(ROUTE + ", {id: r, type: route, lanes: {rest: true}}"))
                .hasMessageContaining("already has a lane called 'rest'");
    }
}
