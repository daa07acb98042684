package io.headrace.kit.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.kit.config.Settings;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LastEventTest {
    private static final List<String> LINES = List.of(
            "2026 started",
            "",
            "\tat A.b",
            "Caused by: x",
            "Traceback (most recent call last):",
            "KeyboardInterrupt",
            "java.io.IOException: x");

    @ParameterizedTest
    @CsvSource({"preset, stacktrace", "start, \\d{4} \\w+$"})
    void readingBackwardsFindsTheStartThatReadingForwardsDoes(String key, String value) {
        Multiline rule = Settings.of(Multiline.class, Map.of(key, value));
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            Predicate<String> startsEvent = rule.newStartTest();
            StringBuilder text = new StringBuilder();
            int expected = 0;
            for (int left = 1 + random.nextInt(6); left > 0; left--) {
                String line = LINES.get(random.nextInt(LINES.size()));
                expected = startsEvent.test(line) ? text.length() : expected;
                text.append(line).append(random.nextBoolean() ? "\n" : "\r\n");
            }
            assertThat(rule.lastStart(text.toString().getBytes(UTF_8), text.length(), UTF_8))
                    .as("%s", text)
                    .isEqualTo(expected);
        }
    }
}
