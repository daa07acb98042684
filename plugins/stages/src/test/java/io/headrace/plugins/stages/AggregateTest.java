package io.headrace.plugins.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.testkit.StageHarness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AggregateTest {
    private static final String N = "\"${record:value('/n')}\"";
    private static final String TIMED = "time: \"${record:value('/t')}\", count: c, ";

    @Test
    void measuresExactlyAndLeavesOutNulls() {
        try (StageHarness stage = aggregate(
                "window: 1m, count: c, sum: {s: N}, min: {lo: N}, max: {hi: N}, mean: {m: N}, distinct: {d: N}, percentiles: {p: {of: N, percent: 50}, top: {of: N, percent: 99.9}}")) {
            Stream.of("0.1", "0.2", "0.20", "-3", "\"9223372036854775807\"", "9223372036854775807", "null")
                    .forEach(n -> stage.run("{\"n\":" + n + "}"));
            assertThat(stage.run("{\"n\":\"many\"}").faultCodes()).containsExactly("NOT_A_NUMBER");
            assertThat(stage.waitFor(Duration.ofSeconds(59)).values()).isEmpty();
            assertThat(stage.waitFor(Duration.ofSeconds(1)).values()).containsExactly("""
                    {"windowStart":"2026-01-01T00:00:00Z","windowEnd":"2026-01-01T00:01:00Z","c":7,"s":18446744073709551611.50,"lo":-3,\
                    "hi":9223372036854775807,"m":3.0744573456182584E18,"d":4,"p":0.2,"top":9223372036854775807}""");
            stage.run("{}");
            assertThat(stage.waitFor(Duration.ofMinutes(1)).values().get(0))
                    .endsWith("\"c\":1,\"s\":null,\"lo\":null,\"hi\":null,\"m\":null,\"d\":0,\"p\":null,\"top\":null}");
        }
    }

    /** Each time is in seconds, and each window is shown as start-end:count at the record that closes it. */
    @ParameterizedTest
    @CsvSource(delimiter = '→', textBlock = """
            window: 10s, lateness: 0s → 1 9 10 9 25 → . . 0-10:2 RECORD_LATE 10-20:1 | 20-30:1
            window: 10s, lateness: 5s → 1 14 9 15 9 → . . . 0-10:2 RECORD_LATE | 10-20:2
            window: 10s, slide: 5s, lateness: 0s → 6 11 9 → . 0-10:1 RECORD_LATE | 5-15:2,10-20:1
            session: 5s, lateness: 0s → 1 5 3 10 4 → . . . 1-10:3 RECORD_LATE | 10-15:1
            session: 5s, lateness: 20s → 10 1 18 14 6 50 → . . . . . 1-6:1,6-23:4 | 50-55:1
            """)
    void closesWindowsByTheRecordsTimesAndTheLastByTheClock(String keys, String seconds, String expected) {
        try (StageHarness stage = aggregate(TIMED + keys)) {
            stage.clock().advance(Duration.ofDays(1));
            List<String> seen = new ArrayList<>();
            for (String second : seconds.split(" ", -1)) {
                seen.add(describe(stage.run("{\"t\":\"2026-01-01T00:00:%02dZ\"}".formatted(Integer.parseInt(second)))));
            }
            assertThat(String.join(" ", seen) + " | " + describe(stage.waitFor(Duration.ofMinutes(1))))
                    .isEqualTo(expected);
        }
    }

    @Test
    void aPauseBeforeTheNextRecordClosesNoWindowAndAClockThatIsAheadMakesNoRecordLate() {
        try (StageHarness stage = aggregate(TIMED + "window: 1m")) {
            stage.run("{\"t\":\"2026-01-01T00:00:00Z\"}");
            assertThat(stage.run("{\"t\":\"2026-01-01T09:00:00Z\"}").outcomes()).isEmpty();
            assertThat(stage.run("{\"t\":\"2099-01-01T00:00:00Z\"}").faultCodes())
                    .containsExactly("TIME_INVALID");
            assertThat(stage.run("{\"t\":1767225600}").faultCodes()).containsExactly("TIME_INVALID");
            assertThat(stage.run("{}").faultCodes()).containsExactly("TIME_INVALID");
            stage.clock().advance(Duration.ofHours(1));
            assertThat(stage.run("{\"t\":1767225601000}").outcomes()).isEmpty();
            assertThat(describe(stage.waitFor(Duration.ofMinutes(2)))).isEqualTo("0-0:2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"by: {g: /g}", "time: /g", "distinct: {d: /g}"})
    void aBarePathIsRefused(String keys) {
        assertThatThrownBy(() -> aggregate("window: 1m, count: c, " + keys))
                .hasMessageContaining("${record:value('/g')}");
    }

    @Test
    void groupsKeepTheirTypesAndComeInOrder() {
        try (StageHarness stage = StageHarness.ofStages(
                "{type: convert, fields: {/day: date}}, {type: aggregate, window: 1s, by: {g: %s, day: \"${record:value('/day')}\"}, count: c}, {type: expression, fields: {/windowEnd: \"${record:type('/day')}\"}}, {type: remove, fields: /windowStart}"
                        .formatted(N))) {
            Stream.of("\"b\"", "1.50", "\"\\u0062\"", "1.5", "null")
                    .forEach(n -> stage.run("{\"n\":" + n + ",\"day\":\"2026-05-04\"}"));
            assertThat(stage.waitFor(Duration.ofSeconds(1)).values())
                    .containsExactly(
                            "{\"windowEnd\":\"DATE\",\"g\":\"b\",\"day\":\"2026-05-04\",\"c\":2}",
                            "{\"windowEnd\":\"DATE\",\"g\":1.5,\"day\":\"2026-05-04\",\"c\":2}",
                            "{\"windowEnd\":\"DATE\",\"g\":null,\"day\":\"2026-05-04\",\"c\":1}");
        }
    }

    @Test
    void oneTickFiresOnlySoManyTimersAndLeavesTheRestToTheNext() {
        try (StageHarness stage = aggregate("window: 1s, by: {g: N}")) {
            IntStream.range(0, 10_500).forEach(n -> stage.run("{\"n\":" + n + "}"));
            assertThat(stage.waitFor(Duration.ofSeconds(1)).values()).hasSize(10_000);
            assertThat(stage.waitFor(Duration.ZERO).values()).hasSize(500);
        }
    }

    private static StageHarness aggregate(String keys) {
        return StageHarness.ofStages("{type: aggregate, " + keys.replace(" N", " " + N) + "}");
    }

    private static String describe(StageHarness.Result result) {
        String text = String.join(",", result.outcomes())
                .replaceAll("\\{[^}]*?:0?(\\d+)Z[^}]*?:0?(\\d+)Z\",\"c\":(\\d+)}", "$1-$2:$3");
        return text.isEmpty() ? "." : text;
    }
}
