package io.headrace.storage;

import io.headrace.core.block.Block;
import java.util.concurrent.TimeUnit;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.posix.PosixAPI;

/** How a segment is set up as a Chronicle queue, for writing and for reading. */
final class Queues {
    static final RollCycles CYCLES = RollCycles.FAST_DAILY;

    /** Chronicle maps this much at a time and takes excerpts of up to a quarter of it. */
    private static final int MAPPING_BYTES = 32 * Block.MAX_BYTES;

    /** Allows 256 x 256 x 256 excerpts, far more than the largest segment has. */
    private static final int INDEX_SIZE = 256;

    static {
        System.setProperty("chronicle.analytics.disable", "true");
        PosixAPI.useNoOpPosixApi();
    }

    private Queues() {}

    static SingleChronicleQueueBuilder builder(Segment segment, int edition) {
        return SingleChronicleQueueBuilder.binary(segment.folder())
                .rollCycle(CYCLES)
                .timeProvider(() -> TimeUnit.DAYS.toMillis(edition)) // Segments roll by our rules, not by the clock.
                .blockSize(MAPPING_BYTES)
                .indexCount(INDEX_SIZE)
                .indexSpacing(INDEX_SIZE);
    }
}
