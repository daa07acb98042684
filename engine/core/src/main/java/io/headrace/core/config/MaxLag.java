package io.headrace.core.config;

import io.headrace.core.journal.Holds;
import io.headrace.engine.Names;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Written;
import io.headrace.kit.config.Durations;
import java.time.Duration;
import java.util.function.Predicate;

/** How far a flow may fall behind before retention stops waiting for it: a length of time, a size, or a count of records. */
public final class MaxLag implements Written {
    private final String text;
    private final Predicate<Holds.Stretch> exceeded;

    private MaxLag(String text, Predicate<Holds.Stretch> exceeded) {
        this.text = text;
        this.exceeded = exceeded;
    }

    public static MaxLag parse(String text) {
        if (text.matches("\\d[\\d_]{0,17}")) {
            long records = Long.parseLong(text.replace("_", ""));
            return new MaxLag(text, stretch -> stretch.recordsSince() >= records);
        }
        if (Durations.looksLikeOne(text)) {
            Duration time = Durations.parse(text);
            return new MaxLag(text, stretch -> stretch.timeSince().compareTo(time) >= 0);
        }
        try {
            long bytes = ByteSize.parse(text).bytes();
            return new MaxLag(text, stretch -> stretch.bytesSince() >= bytes);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    Names.quote(text)
                            + " is not a lag. Write a time (6h), a size (5GiB) or a count of records (1000000).",
                    e);
        }
    }

    /** Whether a flow that has yet to deliver all of this stretch is too far behind. */
    public boolean isExceededAt(Holds.Stretch stretch) {
        return exceeded.test(stretch);
    }

    @Override
    public String toString() {
        return text;
    }
}
