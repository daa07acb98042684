package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeadPatienceTest {
    @ParameterizedTest(name = "{0} ms of waiting, then {1} ms of reading")
    @CsvSource({"10, 30, true", "10, 20, false", "249, 1000, true", "250, 1000, false"})
    void theReaderWaitsOnlyForAFlowThatCausesLittleOfIt(int waitMillis, int readMillis, boolean isKept) {
        HeadPatience patience = new HeadPatience();
        boolean hasWaited = true;

        for (long now = System.nanoTime(), round = 0; round < 200; round++) {
            hasWaited &= patience.mayWait(now);
            now += MILLISECONDS.toNanos(waitMillis);
            hasWaited &= patience.mayWait(now);
            patience.endWait(now);
            now += MILLISECONDS.toNanos(readMillis);
        }

        assertThat(hasWaited).isEqualTo(isKept);
    }
}
