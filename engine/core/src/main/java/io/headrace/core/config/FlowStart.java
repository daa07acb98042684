package io.headrace.core.config;

import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.Position;
import io.headrace.engine.config.Written;
import io.headrace.kit.config.Durations;
import java.time.Instant;

/** Where a flow starts: {@code earliest}, {@code latest} or a position. */
public record FlowStart(String text) implements Written {
    public static final String EARLIEST = "earliest";
    private static final String LATEST = "latest";

    public static FlowStart parse(String text) {
        if (!text.equals(EARLIEST) && !text.equals(LATEST)) {
            Position.parse("it", text, Instant.EPOCH);
        }
        return new FlowStart(text);
    }

    /** Resolves {@code latest} to a sequence and an age to a time, so that the start no longer moves. */
    public FlowStart fixed(long durableSeq, Instant now) {
        if (text.equals(LATEST)) {
            return new FlowStart(Long.toString(durableSeq + 1));
        }
        return Durations.looksLikeOne(text)
                ? new FlowStart(now.minus(Durations.parse(text)).toString())
                : this;
    }

    /** Where the flow starts in the journal. Call it only on the result of {@link #fixed}. */
    public JournalBound bound() {
        return text.equals(EARLIEST)
                ? JournalBound.START
                : Position.parse("start", text, Instant.EPOCH).from();
    }
}
