package example.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.StageHarness;
import org.junit.jupiter.api.Test;

class StampTest {
    @Test
    void setsTheTimeAndReportsWhatItReplaces() {
        try (StageHarness stamp = StageHarness.of(new Stamp(), "field: /at")) {
            assertThat(stamp.run("{}").values())
                    .containsExactly("{\"at\":" + stamp.clock().millis() + "}");
            assertThat(stamp.run("{\"at\":7}").events().get(0).value()).isEqualTo("{\"old\":\"7\"}");
            assertThat(stamp.counter("stamp_records_total")).isEqualTo(2);
        }
    }
}
