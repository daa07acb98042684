package io.headrace.kit.queue;

import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;

/** Decides whether a broker that delivers nothing has an empty queue or has stalled, by asking it. For one thread. */
final class Silence {
    /** How long messages on their way get to arrive before the broker is asked. A run that is to end waits this out. */
    static final Duration QUIET = Duration.ofSeconds(2);

    /** Between questions once the end is found. It costs an idle source four requests a minute, and delays a report. */
    static final Duration IDLE = Duration.ofSeconds(15);

    private final Remote broker;
    private final Callable<Boolean> hasMore;
    private final LongSupplier nanoClock;
    private long askDueNanos;

    /** When the broker first said that it has more, if {@link #isOwed}. */
    private long owedSinceNanos;

    /** The broker has said that it has more, and has delivered nothing since. */
    private boolean isOwed;

    /** The broker has said that it has no more, and has delivered nothing since. */
    private boolean isEmpty;

    /** A source that is polled after its end is serving, and need not hurry to find the next end. */
    private boolean hasEnded;

    Silence(Remote broker, Callable<Boolean> hasMore, LongSupplier nanoClock) {
        this.broker = broker;
        this.hasMore = hasMore;
        this.nanoClock = nanoClock;
        onMessage();
    }

    void onMessage() {
        isOwed = false;
        isEmpty = false;
        askAgainLater();
    }

    /** Called each time that nothing was received. It throws if the broker is asked and does not answer. */
    boolean isEnd() throws IOException {
        if (nanoClock.getAsLong() - askDueNanos < 0) {
            hasEnded |= isEmpty;
            return isEmpty;
        }
        isEmpty = !broker.call(hasMore);
        if (!isOwed) {
            owedSinceNanos = nanoClock.getAsLong();
        }
        isOwed = !isEmpty;
        askAgainLater();
        return false; // Messages may have come just ahead of the answer, so the source must receive once more.
    }

    /** Why the end is out of reach although the broker answers. Otherwise no text. */
    String obstacle() {
        return isOwed && nanoClock.getAsLong() - owedSinceNanos >= Remote.TIMEOUT.toNanos()
                ? broker.name() + ": it has messages waiting, but delivers none. Check its log and its alarms."
                : "";
    }

    private void askAgainLater() {
        askDueNanos = nanoClock.getAsLong() + (hasEnded || isEmpty ? IDLE : QUIET).toNanos();
    }
}
