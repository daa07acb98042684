package io.headrace.storage;

import static java.util.Objects.requireNonNull;

import io.headrace.core.block.Block;
import java.nio.ByteBuffer;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.wire.DocumentContext;
import org.agrona.BufferUtil;
import org.agrona.CloseHelper;
import org.agrona.UnsafeApi;
import org.jspecify.annotations.Nullable;

/** Reads a rewritten segment through a Chronicle tailer, which it opens at the first read. Each excerpt is one block. For one thread at a time. */
final class ExcerptReader implements AutoCloseable {
    static final long FAILED = -1;

    private final Segment segment;
    private final int edition;
    private final SegmentIndex index;
    private @Nullable ChronicleQueue queue;
    private @Nullable ExcerptTailer tailer;

    /** The offset after the excerpt that was read last. */
    private long end = FAILED;

    ExcerptReader(Segment segment, int edition, SegmentIndex index) {
        this.segment = segment;
        this.edition = edition;
        this.index = index;
    }

    /**
     * Copies the first block from an offset on to the start of {@code out}. The offset is a run's, or the end of the last block.
     *
     * @return the block's offset, or {@link #FAILED} if Chronicle cannot read it, because the file is damaged or has been replaced
     */
    long read(long from, ByteBuffer out) {
        try {
            ExcerptTailer excerpts = tailer != null ? tailer : open();
            SegmentIndex.Run run = index.runFrom(from);
            long wanted = Queues.CYCLES.toIndex(edition, run.excerpt());
            if (from != end && (end == FAILED || excerpts.index() != wanted) && !excerpts.moveToIndex(wanted)) {
                return FAILED;
            }
            try (DocumentContext excerpt = excerpts.readingDocument()) {
                if (!excerpt.isPresent()) {
                    return FAILED;
                }
                Bytes<?> bytes = requireNonNull(excerpt.wire()).bytes();
                long offset = bytes.readPosition();
                if (offset < from
                        || offset > run.offset()
                        || bytes.readLimit() > index.end().offset() + SegmentScanner.ALIGNMENT
                        || bytes.readRemaining() > Block.MAX_BYTES) {
                    return FAILED;
                }
                int length = (int) bytes.readRemaining();
                UnsafeApi.copyMemory(bytes.addressForRead(offset), BufferUtil.address(out), length);
                out.clear().limit(length);
                return offset;
            }
        } catch (Exception | InternalError unreadable) {
            // Chronicle throws checked exceptions undeclared, and a fault in a mapped page is an InternalError.
            return FAILED;
        }
    }

    /** Notes where the block that was read last ends. */
    void passed(long blockEnd) {
        end = blockEnd;
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(tailer, queue);
    }

    private ExcerptTailer open() {
        queue = Queues.builder(segment, edition).readOnly(true).timeoutMS(0).build();
        tailer = queue.createTailer();
        tailer.singleThreadedCheckDisabled(true); // A flow's turns run on any thread of a pool.
        return tailer;
    }
}
