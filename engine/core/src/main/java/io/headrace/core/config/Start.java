package io.headrace.core.config;

import io.headrace.core.journal.Bound;
import io.headrace.core.journal.Position;
import io.headrace.engine.config.Written;
import io.headrace.kit.config.Durations;
import java.time.Instant;

/** Where a flow starts: {@code earliest}, {@code latest} or a position. */
public record Start(String text) implements Written {
    public static final String EARLIEST = "earliest";
    private static final String LATEST = "latest";

    public static Start parse(String text) {
        if (!text.equals(EARLIEST) && !text.equals(LATEST)) {
            Position.parse("it", text, Instant.EPOCH);
        }
        return new Start(text);
    }

    /** The same start, written so that it no longer depends on when it is read. */
    public Start fixed(long durableSeq, Instant now) {
        if (text.equals(LATEST)) {
            return new Start(Long.toString(durableSeq + 1));
        }
        return Durations.looksLikeOne(text)
                ? new Start(now.minus(Durations.parse(text)).toString())
                : this;
    }

    /** For a start that is fixed. */
    public Bound bound() {
        return text.equals(EARLIEST)
                ? Bound.START
                : Position.parse("start", text, Instant.EPOCH).from();
    }
}
