package example.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.StageHarness;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SilenceTest {
    @Test
    void namesEachDeviceOnceItHasBeenSilentLongEnough() {
        try (StageHarness silence = StageHarness.of(new Silence(), "field: /id, after: 1m")) {
            silence.run("{\"id\":\"a\"}");
            silence.run("{\"id\":\"b\"}");
            assertThat(silence.waitFor(Duration.ofSeconds(59)).values()).isEmpty();
            silence.run("{\"id\":\"a\"}");
            assertThat(silence.waitFor(Duration.ofSeconds(1)).values()).containsExactly("\"b\"");
            assertThat(silence.waitFor(Duration.ofHours(1)).values()).containsExactly("\"a\"");
        }
    }
}
