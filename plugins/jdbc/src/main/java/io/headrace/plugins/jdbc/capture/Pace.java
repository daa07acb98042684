package io.headrace.plugins.jdbc.capture;

import io.headrace.kit.Backoff;
import java.time.Duration;

/** How soon to look at a database's log again: at once behind a backlog, and ever less often while it is quiet. */
public final class Pace {
    /**
     * The first pause is long enough to gather a busy database's changes into one sync. The longest is the most that the
     * first change after a quiet spell waits.
     */
    private static final Backoff BACKOFF = Backoff.ofMillis(2, 64);

    private Duration pause = Duration.ZERO;

    public void onBacklog() {
        pause = Duration.ZERO;
    }

    public void onDrained(boolean hadAny) {
        pause = BACKOFF.within(hadAny ? Duration.ZERO : pause.multipliedBy(2));
    }

    public Duration pause() {
        return pause;
    }
}
