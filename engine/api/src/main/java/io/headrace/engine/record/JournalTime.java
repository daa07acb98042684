package io.headrace.engine.record;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A moment on the journal's clock, which remembers its text forms because many records share it. For one thread. */
public final class JournalTime {
    /** The form of {@link #changePrefix}. */
    public static final DateTimeFormatter CHANGE_FORM =
            DateTimeFormatter.ofPattern("uuuuMMddHHmmssSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    private static final DateTimeFormatter ISO_FORM = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    public static final long MICROS_PER_HUNDREDTH = 10_000;

    private long micros;
    private @Nullable String iso;
    private @Nullable String changePrefix;

    public JournalTime set(long epochMicros) {
        if (epochMicros != micros) {
            changePrefix = epochMicros / MICROS_PER_HUNDREDTH == micros / MICROS_PER_HUNDREDTH ? changePrefix : null;
            micros = epochMicros;
            iso = null;
        }
        return this;
    }

    public long micros() {
        return micros;
    }

    public Instant instant() {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    /** ISO 8601 in UTC, to the microsecond. */
    public String iso() {
        if (iso == null) {
            iso = ISO_FORM.format(instant());
        }
        return iso;
    }

    /** The 16 digits that open a change sequence: UTC to the hundredth of a second. */
    public String changePrefix() {
        if (changePrefix == null) {
            changePrefix = CHANGE_FORM.format(instant());
        }
        return changePrefix;
    }

    /** Microseconds since 1970. Throws {@link ArithmeticException} if they do not fit a long. */
    public static long micros(Instant instant) {
        return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), 1_000_000), instant.getNano() / 1000);
    }
}
