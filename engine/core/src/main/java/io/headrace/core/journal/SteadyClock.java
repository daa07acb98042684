package io.headrace.core.journal;

import io.headrace.engine.record.JournalTime;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The wall clock, except that it ignores large jumps. Journal time never steps back and retention depends on it, so one
 * wrong jump forward would freeze journal time and expire all history. Safe for any thread.
 */
public final class SteadyClock implements InstantSource {
    /** Time services correct by far less than this, and a wrong zone or date is wrong by more. */
    public static final Duration LEAP = Duration.ofMinutes(25);

    /** After a stop this long, a wrong clock is as likely as a true one. */
    private static final Duration LONG_STOP = Duration.ofDays(30);

    /** How long an operator has to notice a wrong clock after a long stop, before any record expires. */
    private static final Duration GRACE = Duration.ofDays(1);

    private static final long LEAP_MICROS = LEAP.toSeconds() * 1_000_000;

    /** Smaller drift does not update the offset, which avoids writes to a cache line that all callers share. */
    private static final long DRIFT_MICROS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(SteadyClock.class);

    private final InstantSource wall;
    private final LongSupplier monotonicNanos;

    /** What to add to the monotonic clock to get the trusted time. */
    private volatile long offsetMicros;

    private volatile boolean astray;
    private volatile Instant doubtedUntil = Instant.MIN;

    public SteadyClock(InstantSource wall, LongSupplier monotonicNanos) {
        this.wall = wall;
        this.monotonicNanos = monotonicNanos;
        this.offsetMicros = JournalTime.micros(wall.instant()) - monotonicNanos.getAsLong() / 1000;
    }

    /** Resumes from the latest time that an earlier run stored. */
    public void resume(long storedMicros) {
        Instant stored = new JournalTime().set(storedMicros).instant();
        Instant now = instant();
        if (stored.isAfter(now.plus(LEAP))) {
            offsetMicros = storedMicros - monotonicNanos.getAsLong() / 1000;
        } else if (now.isAfter(stored.plus(LONG_STOP))) {
            doubtedUntil = now.plus(GRACE);
            LOG.warn("The journal's last time is {}, and {}", stored, warning());
        }
    }

    @Override
    public Instant instant() {
        Instant seen = wall.instant();
        long monotonic = monotonicNanos.getAsLong() / 1000;
        long expected = monotonic + offsetMicros;
        long step = Math.abs(JournalTime.micros(seen) - expected);
        if ((step > LEAP_MICROS) != astray) {
            astray = step > LEAP_MICROS;
            LOG.warn("{}", astray ? leapWarning(seen, expected) : "The system clock agrees with the journal's again.");
        }
        if (step > LEAP_MICROS) {
            return new JournalTime().set(expected).instant();
        }
        if (step > DRIFT_MICROS) {
            offsetMicros = JournalTime.micros(seen) - monotonic;
        }
        return seen;
    }

    /** Whether the time is sure enough to remove records by. */
    public boolean mayExpire() {
        return instant().isAfter(doubtedUntil);
    }

    /** A warning about the clock for the operator, or an empty string. */
    public String warning() {
        Instant now = instant();
        if (astray) {
            return leapWarning(wall.instant(), JournalTime.micros(now));
        }
        return now.isAfter(doubtedUntil)
                ? ""
                : "the clock has moved over %d days since the last run. If it is wrong, stop the server and set it. Nothing expires by age before %s."
                        .formatted(LONG_STOP.toDays(), doubtedUntil.truncatedTo(ChronoUnit.SECONDS));
    }

    private static String leapWarning(Instant seen, long trustedMicros) {
        Instant trusted = new JournalTime().set(trustedMicros).instant();
        return "The system clock says %s, but the journal's time is %s, and goes on from there. %s"
                .formatted(
                        seen.truncatedTo(ChronoUnit.SECONDS),
                        trusted.truncatedTo(ChronoUnit.SECONDS),
                        seen.isAfter(trusted)
                                ? "Set the clock or, if it is right, restart the server."
                                : "Set the clock if it is wrong: journal time never steps back.");
    }
}
