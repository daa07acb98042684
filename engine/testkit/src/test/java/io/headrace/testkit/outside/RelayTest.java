package io.headrace.testkit.outside;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Relay;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RelayTest {
    /** Among 500 random picks from the range, about ten would be repeats. */
    @Test
    void aFreePortIsNotHandedOutAgainBeforeItsServerHasStarted() {
        assertThat(Stream.generate(Relay::freePort).limit(500)).doesNotHaveDuplicates();
    }
}
