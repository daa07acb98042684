package io.headrace.plugins.formats.changes;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.HeapShare;

/** The heap that one message may take while it is taken apart. Its members, elements and changes are all held at once. */
final class Budget {
    /** A member takes a node, a key, and an entry in each copy of its map. */
    static final int MEMBER_BYTES = 240;

    static final int ELEMENT_BYTES = 100;

    private long leftBytes = HeapShare.part(4);

    void spend(long bytes) {
        leftBytes -= bytes;
        if (leftBytes < 0) {
            throw new HeadraceException(
                    ErrorCode.RECORD_TOO_LARGE,
                    "its rows and columns take over a quarter of the heap. Have its sender split it, or raise -Xmx.");
        }
    }
}
