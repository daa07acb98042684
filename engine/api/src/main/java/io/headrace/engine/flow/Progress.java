package io.headrace.engine.flow;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.util.Map;

/**
 * How far a target has got, and in which history.
 *
 * @param epoch the server run that wrote {@code seq}, which tells it from a restored journal's record of that number
 */
public record Progress(String journal, long epoch, int generation, long seq) {
    public static final long UNKNOWN_EPOCH = 0;

    public static Progress from(StoredDocument stored) {
        return new Progress(
                stored.text("journal"), stored.whole("epoch"), (int) stored.whole("generation"), stored.whole("seq"));
    }

    public Map<String, Object> document() {
        return Documents.object("journal", journal, "epoch", epoch, "generation", generation, "seq", seq);
    }
}
