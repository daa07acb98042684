package io.headrace.core.journal;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.record.JournalTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SteadyClockTest {
    private static final Instant START = Instant.parse("2026-12-25T09:00:00Z");

    private Instant wall = START;
    private long nanos;
    private final SteadyClock clock = new SteadyClock(() -> wall, () -> nanos);

    @ParameterizedTest
    @ValueSource(ints = {365, -365})
    void goesOnAtItsOwnPaceThroughALeapAndSaysSo(int days) {
        wall = START.plus(Duration.ofDays(days));
        nanos += SECONDS.toNanos(5);
        assertThat(clock.instant()).isEqualTo(START.plusSeconds(5));
        assertThat(clock.warning()).contains(wall.toString(), "2026-12-25T09:00:05Z");

        wall = START.plusSeconds(6);
        assertThat(clock.instant()).isEqualTo(wall);
        assertThat(clock.warning()).isEmpty();
    }

    @Test
    void followsAStepUpToTheBoundAndNoFurther() {
        wall = START.plus(SteadyClock.LEAP);
        assertThat(clock.instant()).isEqualTo(wall);
        wall = wall.plus(SteadyClock.LEAP).plusMillis(1);
        assertThat(clock.instant()).isEqualTo(START.plus(SteadyClock.LEAP));
    }

    @Test
    void aStartWithTheClockSetBackGoesOnFromTheJournalsTime() {
        Instant stored = START.plus(Duration.ofDays(365));
        clock.resume(JournalTime.micros(stored));
        nanos += SECONDS.toNanos(1);
        assertThat(clock.instant()).isEqualTo(stored.plusSeconds(1));
        assertThat(clock.warning()).contains("never steps back");
    }

    @Test
    void aStartAYearAheadExpiresNothingForADay() {
        clock.resume(JournalTime.micros(START.minus(Duration.ofDays(365))));
        assertThat(clock.mayExpire()).isFalse();
        assertThat(clock.warning()).contains("2026-12-26T09:00:00Z");

        wall = START.plus(Duration.ofHours(25));
        nanos += Duration.ofHours(25).toNanos();
        assertThat(clock.mayExpire()).isTrue();
    }
}
