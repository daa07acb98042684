package io.headrace.core.block;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;

/** Records that were once durable and can no longer be read. */
public final class DamageException extends HeadraceException {
    private final long firstSeq;
    private final long lastSeq;

    public DamageException(long firstSeq, long lastSeq, String file) {
        super(
                ErrorCode.JOURNAL_DAMAGED,
                ("Sequences %d to %d are damaged or missing in %s. Restore them from a backup, give them up with 'headrace verify --repair', or read on past them"
                                + " with --after %d (after=%d over HTTP).")
                        .formatted(firstSeq, lastSeq, file, lastSeq, lastSeq));
        this.firstSeq = firstSeq;
        this.lastSeq = lastSeq;
    }

    public long firstSeq() {
        return firstSeq;
    }

    public long lastSeq() {
        return lastSeq;
    }
}
