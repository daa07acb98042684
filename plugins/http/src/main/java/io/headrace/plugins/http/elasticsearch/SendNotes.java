package io.headrace.plugins.http.elasticsearch;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;

/** What the target journals before the two kinds of write that a repeat could get wrong. For one thread. */
final class SendNotes {
    private final TargetContext context;

    /** The value of {@link #createdThrough} when this attempt began. */
    private final long createdEarlier;

    private long createdThrough;
    private long generation;
    private long appliedThrough;

    SendNotes(TargetContext context) {
        this.context = context;
        StoredDocument noted = context.noted();
        if (noted != null && noted.has("createdThrough")) { // A target of another type may have had this one's id.
            createdThrough = noted.whole("createdThrough");
            generation = noted.whole("generation");
            appliedThrough = noted.whole("appliedThrough");
        }
        createdEarlier = createdThrough;
    }

    /** Whether an earlier attempt, also one before a rewind, may have created this record's document. */
    boolean mayHaveCreated(long position) {
        return position <= createdEarlier;
    }

    void beforeCreating(long position) throws IOException {
        if (position > createdThrough) {
            createdThrough = position;
            store();
        }
    }

    /** Whether the server has this record for certain, although the target has not committed it. */
    boolean isApplied(long position) {
        return position <= appliedThrough && generation == currentGeneration();
    }

    void noteApplied(long position) throws IOException {
        if (!isApplied(position)) {
            generation = currentGeneration();
            appliedThrough = position;
            store();
        }
    }

    private long currentGeneration() {
        return requireNonNull(context.committed()).generation();
    }

    private void store() throws IOException {
        context.note(Documents.object(
                "createdThrough", createdThrough, "generation", generation, "appliedThrough", appliedThrough));
    }
}
