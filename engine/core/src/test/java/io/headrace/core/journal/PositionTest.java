package io.headrace.core.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.record.JournalTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PositionTest {
    private static final Instant NOW = Instant.parse("2026-12-25T09:45:00Z");
    private static final long HALF_PAST = JournalTime.micros(Instant.parse("2026-12-25T09:30:00Z"));

    @Test
    void aSequenceIsIncludedAtBothEnds() {
        Position position = Position.parse("from", "42", NOW);
        assertThat(position.from().isReachedBy(41, 0)).isFalse();
        assertThat(position.from().isReachedBy(42, 0)).isTrue();
        assertThat(position.beyond().isReachedBy(42, 0)).isFalse();
        assertThat(position.beyond().isReachedBy(43, 0)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-12-25T09:30:00Z",
                "2026-12-25T09:30",
                "2026-12-25 09:30:00",
                "2026-12-25T10:30:00+01:00",
                "2026-12-25T10:30:00 01:00",
                "2026-12-25T04:30:00-0500",
                "15m"
            })
    void aTimeIsIncludedAtTheStartAndExcludedAtTheEnd(String text) {
        Position position = Position.parse("from", text, NOW);
        assertThat(position.from().isReachedBy(1, HALF_PAST - 1)).isFalse();
        assertThat(position.from().isReachedBy(1, HALF_PAST)).isTrue();
        assertThat(position.beyond().isReachedBy(1, HALF_PAST)).isTrue();
    }

    @Test
    void changeSequencesCompareAsTheirDigitsDo() {
        Position position = Position.parse("from", "20261225093000000000000000000000042", NOW);
        assertThat(position.from().isReachedBy(41, HALF_PAST + 9_999)).isFalse();
        assertThat(position.from().isReachedBy(42, HALF_PAST)).isTrue();
        assertThat(position.from().isReachedBy(1, HALF_PAST + 10_000)).isTrue();
        assertThat(position.from().isReachedBy(99, HALF_PAST - 1)).isFalse();
        assertThat(position.beyond().isReachedBy(42, HALF_PAST)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-1",
                "yesterday",
                "2026-02-30",
                "99999999999999999999",
                "20261325093000000000000000000000042"
            })
    void refusesAnythingElseByName(String text) {
        assertThatThrownBy(() -> Position.parse("--from", text, NOW))
                .hasMessageContainingAll("--from", "not a position");
    }
}
