package io.headrace.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private final Backoff backoff = Backoff.ofMillis(100, 1000);

    @Test
    void doublesUpToTheLongestPauseAndStaysThere() {
        assertThat(LongStream.of(0, 1, 2, 3, 4, 64, Long.MAX_VALUE)
                        .map(retries -> backoff.pause(retries).toMillis()))
                .containsExactly(100L, 200L, 400L, 800L, 1000L, 1000L, 1000L);
    }

    @Test
    void obeysOnlyARequestForALongerPause() {
        assertThat(backoff.pause(1, Duration.ofMinutes(1))).isEqualTo(Duration.ofMinutes(1));
        assertThat(backoff.pause(1, Duration.ofMillis(199))).isEqualTo(Duration.ofMillis(200));
    }

    @Test
    void keepsAFirstPauseThatIsOverTheLongest() {
        assertThat(Backoff.ofMillis(5000, 1000).pause(3)).isEqualTo(Duration.ofSeconds(5));
    }
}
