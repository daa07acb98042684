package io.headrace.core.flow;

import io.headrace.core.journal.Erasure;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Keeps flows from making new records out of those that an erase is removing. Safe for any thread. */
final class FlowGate {

    private volatile boolean isShut;

    /** The streams that lose records, or null while that is not known and every flow must wait. */
    private volatile @Nullable Map<String, Erasure.StreamLoss> streams;

    void shut(@Nullable Erasure erasure) {
        streams = erasure == null ? null : erasure.streams();
        isShut = true;
    }

    void open() {
        isShut = false;
    }

    /** {@code needs} says whether a flow has yet to read a stream's record with this sequence. */
    boolean holdsBack(BiPredicate<String, Long> needs) {
        boolean wasShut = isShut;
        Map<String, Erasure.StreamLoss> losses = streams;
        return wasShut
                && (losses == null
                        || losses.entrySet().stream()
                                .anyMatch(loss -> needs.test(
                                        loss.getKey(), loss.getValue().lastSeq())));
    }

    /** For a command that would have a flow read old records. */
    void requireOpen() {
        if (isShut) {
            throw new HeadraceException(
                    ErrorCode.FLOW_CONFLICT,
                    "An erase is under way, so nothing was changed. Repeat the command once it has finished.");
        }
    }
}
