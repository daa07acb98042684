package io.headrace.core.journal;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;

/** Records that retention has removed. */
public final class RemovedException extends HeadraceException {
    public RemovedException(long firstKeptSeq) {
        super(
                ErrorCode.RANGE_REMOVED,
                "Records before sequence %d are no longer kept. Start from %d.".formatted(firstKeptSeq, firstKeptSeq));
    }

    public RemovedException(String stream, long lastRemovedSeq) {
        super(
                ErrorCode.RANGE_REMOVED,
                "Records of stream '%s' up to sequence %d are no longer kept. Start from %d."
                        .formatted(stream, lastRemovedSeq, lastRemovedSeq + 1));
    }
}
