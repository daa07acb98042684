package io.headrace.plugins.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.value.Value;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
    private static final Instant RECEIVED = Instant.parse("2027-01-02T10:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            yyyy-MM-dd HH:mm:ss.SSSSSS → 2026-07-01 10:00:01.000456 → 2026-07-01T10:00:01.000456+02:00
            yyyy-MM-dd HH:mm:ss.SSS → 2026-07-01 10:00:01.12 → 2026-07-01T10:00:01.120+02:00
            yyyy-MM-dd HH:mm:ss,S → 2026-07-01 10:00:01,123456789 → 2026-07-01T10:00:01.123456789+02:00
            yyyy-MM-dd'T'HH:mm:ss.SSSXXX → 2026-07-01T10:00:01.5-01:00 → 2026-07-01T13:00:01.500+02:00
            yyyyMMddHHmmssSS → 2026070110000112 → 2026-07-01T10:00:01.120+02:00
            ddMMMyyyyHHmmssSSSS → 01Jul20261000010005 → 2026-07-01T10:00:01.000500+02:00
            'SS' h:mm:ss.SS a d.M.yyyy → SS 1:00:01.25 PM 1.7.2026 → 2026-07-01T13:00:01.250+02:00
            MMM d HH:mm:ss → Dec 31 23:59:59 → 2026-12-31T23:59:59+01:00
            MMM d HH:mm:ss.SSS → Jan  3 00:00:00.5 → 2027-01-03T00:00:00.500+01:00
            MMM d HH:mm z → Jan 1 12:00 GMT → 2027-01-01T13:00+01:00
            dd.MM. → 29.02. → 2028-02-29T00:00+01:00
            HH:mm → 02:30 → 1970-01-01T02:30+01:00
            yyyy-MM-dd HH:mm → 2026-10-25 02:30 → 2026-10-25T02:30+01:00
            """)
    void readsByAPattern(String pattern, String text, String expected) {
        assertThat(times(pattern, "Europe/Oslo").read(new Value().set(text))).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "HH:mm:ss.SSS, 10:00:01.",
        "HH:mm:ss.SSS, 10:00:01.1234567891",
        "HH:mm:ss.SSS, 10:00:61.1",
        "HHmmssSSS, 10",
        "MMM d, Feb 30"
    })
    void refusesWhatDoesNotFit(String pattern, String text) {
        assertThatThrownBy(() -> times(pattern, "UTC").read(new Value().set(text)))
                .isExactlyInstanceOf(DateTimeException.class);
    }

    @ParameterizedTest
    @CsvSource({"yyyy-MM-dd HH:mm, 2026-03-29 02:30", "MMM d HH:mm, Mar 28 02:30", ", 2026-03-29T02:30"})
    void namesADaylightSavingGap(@Nullable String pattern, String text) {
        assertThatThrownBy(() -> times(pattern, "Europe/Oslo").read(new Value().set(text)))
                .isInstanceOf(Times.DaylightGap.class)
                .hasMessageContaining("daylight-saving gap of Europe/Oslo");
    }

    @Test
    void aDateWhoseMidnightIsSkippedIsStillThatDate() {
        assertThat(times("dd.MM.yyyy", "America/Sao_Paulo")
                        .read(new Value().set("04.11.2018"))
                        .toLocalDate())
                .hasToString("2018-11-04");
    }

    @ParameterizedTest
    @CsvSource({"ss.SSSSSS, 01.020456", "ss.SSS'Z', 01.020Z", "ss.S, 01.020", "HH:mm, 00:00"})
    void writesAFractionAsAFraction(String pattern, String expected) {
        assertThat(times(pattern, "UTC").format(new Value().set(Instant.ofEpochSecond(1, 20_456_000))))
                .isEqualTo(expected);
    }

    private static Times times(@Nullable String pattern, String zone) {
        Times times = new Times(pattern, ZoneId.of(zone), null, null);
        times.receivedAt(RECEIVED.toEpochMilli() * 1000);
        return times;
    }
}
