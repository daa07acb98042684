package io.headrace.engine.flow;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.util.Map;

/**
 * A target's position: how far it has delivered, and in which history. A target stores it and gives it back unchanged.
 *
 * @param journal the id of the journal
 * @param epoch the server run that wrote {@code seq}, which tells that record from one with the same number in a
 *     restored journal
 * @param generation the count of the flow's rewinds, from 1
 * @param seq the sequence of the last input record that has been delivered
 */
public record Progress(String journal, long epoch, int generation, long seq) {
    public static final long UNKNOWN_EPOCH = 0;

    /** Reads back what {@link #document} gave. */
    public static Progress from(StoredDocument stored) {
        return new Progress(
                stored.text("journal"), stored.whole("epoch"), (int) stored.whole("generation"), stored.whole("seq"));
    }

    /** The position as JSON members, for a target that stores it with its output. */
    public Map<String, Object> document() {
        return Documents.object("journal", journal, "epoch", epoch, "generation", generation, "seq", seq);
    }
}
