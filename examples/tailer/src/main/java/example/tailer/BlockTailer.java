package example.tailer;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;

/**
 * Reads the blocks of one edition of a segment, with a read-only {@link ExcerptTailer}. An excerpt holds one block or
 * several. For one thread.
 *
 * <p>Ask for a block only while a durable record is still to come. A start after a crash cuts off the file behind the last
 * durable block, and touching Chronicle's mapping past the end of a file is a fault in the JVM.
 */
final class BlockTailer implements AutoCloseable {
    private static final int BLOCK_ALIGNMENT = 4;

    private final DataFolder.Segment segment;
    private final int edition;
    private final ChronicleQueue queue;
    private final ExcerptTailer tailer;
    private boolean isAtEdition;
    private @Nullable DocumentContext excerpt;

    BlockTailer(DataFolder.Segment segment, int edition) {
        this.segment = segment;
        this.edition = edition;
        queue = SingleChronicleQueueBuilder.binary(segment.folder())
                .readOnly(true)
                .rollCycle(RollCycles.FAST_DAILY)
                .timeProvider(() -> TimeUnit.DAYS.toMillis(edition))
                .build();
        try {
            tailer = queue.createTailer();
        } catch (RuntimeException e) {
            queue.close();
            throw e;
        }
    }

    boolean reads(DataFolder.Segment otherSegment, int otherEdition) {
        return segment.equals(otherSegment) && edition == otherEdition;
    }

    /** Returns the next block of commits, or null if the server has ended no further excerpt. It skips anything else. */
    @Nullable
    Block next() {
        // A tailer starts at the lowest cycle, which may be an edition that is about to be deleted.
        isAtEdition = isAtEdition || tailer.cycle() >= edition || tailer.moveToCycle(edition);
        while (isAtEdition) {
            if (excerpt == null) {
                excerpt = tailer.readingDocument();
            }
            if (!excerpt.isPresent()) {
                closeExcerpt();
                break;
            }
            Block block = take(requireNonNull(excerpt.wire()).bytes());
            if (block == null) {
                closeExcerpt();
            } else if (block.holdsCommits()) {
                return block;
            }
        }
        return null;
    }

    @Override
    public void close() {
        closeExcerpt();
        queue.close();
    }

    /** Returns null if the rest of the excerpt does not start with a block. */
    private static @Nullable Block take(Bytes<?> rest) {
        long start = (rest.readPosition() + BLOCK_ALIGNMENT - 1) & -BLOCK_ALIGNMENT;
        long left = rest.readLimit() - start;
        if (left < Block.HEADER_BYTES || rest.readInt(start) != Block.MAGIC) {
            return null;
        }
        int length = rest.readInt(start + Block.LENGTH_OFFSET);
        if (length < Block.HEADER_BYTES || length > Math.min(left, Block.MAX_BYTES)) {
            return null;
        }
        byte[] bytes = new byte[length];
        rest.readPosition(start).read(bytes);
        return new Block(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN));
    }

    private void closeExcerpt() {
        if (excerpt != null) {
            excerpt.close();
            excerpt = null;
        }
    }
}
