package io.headrace.kit;

import java.io.IOException;
import java.time.Duration;

/** A source's failure after which the other side is to be left alone for a while. */
public final class RetryLater extends IOException {
    private final Duration pause;

    public RetryLater(String causeAndFix, Duration pause) {
        super(causeAndFix);
        this.pause = pause;
    }

    public Duration pause() {
        return pause;
    }
}
