package io.headrace.plugins.stages;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.StageHarness;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DedupeTest {
    private static final String DEDUPE = "{type: dedupe, key: \"${record:value('/id')}\", within: 1h}";

    @Test
    void remembersAKeyFromItsFirstRecordAndNotFromARepeat() {
        try (StageHarness dedupe = StageHarness.ofStages(DEDUPE)) {
            assertThat(dedupe.run("{\"id\":1}").values()).hasSize(1);
            dedupe.clock().advance(Duration.ofHours(1).minusMillis(1));
            assertThat(dedupe.run("{\"id\":1}").values()).isEmpty();
            dedupe.clock().advance(Duration.ofMillis(1));
            assertThat(dedupe.run("{\"id\":1}").values()).hasSize(1);
            assertThat(dedupe.counter("headrace_dedupe_repeats_total")).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            7 → "7" → true
            7 → 7.00 → true
            "A" → "\\u0041" → true
            "07" → 7 → false
            12345678901234567.1 → 12345678901234567.2 → false
            {"a":1} → {"a":2} → false
            """)
    void comparesKeysByValue(String first, String second, boolean isRepeat) {
        try (StageHarness dedupe = StageHarness.ofStages(DEDUPE)) {
            dedupe.run("{\"id\":" + first + "}");
            assertThat(dedupe.run("{\"id\":" + second + "}").values()).hasSize(isRepeat ? 0 : 1);
        }
    }

    @Test
    void thePartsOfAKeyCannotRunIntoEachOtherAndNoneMayBeNull() {
        try (StageHarness dedupe = StageHarness.of(
                new Dedupe(), "key: [\"${record:value('/a')}\", \"${record:value('/b')}\"], within: 1h")) {
            assertThat(dedupe.run("{\"a\":\"x\\u0000y\",\"b\":\"z\"}").values()).hasSize(1);
            assertThat(dedupe.run("{\"a\":\"x\",\"b\":\"y\\u0000z\"}").values()).hasSize(1);
            assertThat(dedupe.run("{\"a\":\"x\"}").faultCodes()).containsExactly("KEY_MISSING");
        }
    }
}
