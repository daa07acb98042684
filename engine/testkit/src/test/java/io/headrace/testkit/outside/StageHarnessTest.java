package io.headrace.testkit.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.testkit.StageHarness;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StageHarnessTest {
    @Test
    void aStageSeesTheFakeClockAndOnlyItsOwnRecordsAttributes() {
        try (StageHarness tally = StageHarness.of(new Tally(), "")) {
            assertThat(tally.run("1", Map.of("colour", "blue")).records())
                    .containsExactly(
                            new StageHarness.Emitted("1", Map.of("colour", "blue", "seenAt", "2026-01-01T00:00:00Z")));
            tally.clock().advance(Duration.ofMillis(250));
            assertThat(tally.run("2").records())
                    .containsExactly(new StageHarness.Emitted("2", Map.of("seenAt", "2026-01-01T00:00:00.250Z")));
        }
    }

    @Test
    void eventsFaultsAndCountersAreCollected() {
        try (StageHarness tally = StageHarness.of(new Tally(), new Tally.Config("at", 2))) {
            assertThat(tally.run("12").events()).singleElement().satisfies(event -> {
                assertThat(event.value()).isEqualTo("{\"json\":\"12\"}");
                assertThat(event.attributes()).containsEntry("sdc.event.type", "seen");
            });
            StageHarness.Result failed = tally.run("123");
            assertThat(failed.faultCodes()).containsExactly("TOO_LONG");
            assertThat(failed.values()).isEmpty();
            assertThat(failed.events()).isEmpty();
            assertThat(tally.counter("tally_seen_total")).isEqualTo(2);
            assertThatThrownBy(() -> tally.counter("tally_total")).hasMessageContaining("[tally_seen_total]");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"attribute: at, longest: 2", "attribute: at\nlongest: 2\n"})
    void keysMayBeOnOneLineOrOnSeveral(String keys) {
        try (StageHarness tally = StageHarness.of(new Tally(), keys)) {
            assertThat(tally.run("12").records().get(0).attributes()).containsOnlyKeys("at");
            assertThat(tally.run("123").outcomes()).containsExactly("TOO_LONG");
        }
    }

    @Test
    void aRecordThatFailsWhenPassesTheStageBy() {
        try (StageHarness tally = StageHarness.of(new Tally(), "when: false")) {
            assertThat(tally.run("1").records()).containsExactly(new StageHarness.Emitted("1", Map.of()));
        }
    }

    @Test
    void aMistakeInTheKeysGivesTheOperatorsMessage() {
        assertThatThrownBy(() -> StageHarness.of(new Tally(), "longst: 2"))
                .hasMessageContainingAll("unknown key", "longest");
    }
}
