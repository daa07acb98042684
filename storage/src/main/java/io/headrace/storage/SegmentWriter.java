package io.headrace.storage;

import static java.util.Objects.requireNonNull;

import io.headrace.core.block.Block;
import io.headrace.engine.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.wire.DocumentContext;
import org.agrona.BitUtil;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Writes one segment, as Chronicle excerpts that each hold a run of blocks. For one thread at a time.
 *
 * <p>Chronicle frames and indexes the excerpts through its mapping. In the open segment a block's bytes go in
 * through the file, which shares its pages. That avoids a page fault per 4 KiB, and turns a full disk into an
 * exception where a store into the mapping would kill the JVM.
 */
final class SegmentWriter implements Closeable {

    /**
     * An excerpt takes blocks until it is this long. Ending one stores into two pages of the mapping, which the next
     * sync must write too, and that would add half to the time of a small commit.
     */
    private static final int EXCERPT_BYTES = Block.MAX_BYTES;

    /** A stock Chronicle tailer sees an excerpt only once it has ended, so none stays open for much longer than this. */
    private static final long EXCERPT_MICROS = 1_000_000;

    /** Written zeros always kept past the last block. Chronicle's next header and an index fit in them. */
    private static final int SLACK_BYTES = 8 << 10;

    /**
     * Small blocks land on zeros written this far ahead. A sync that has no space to allocate needs no
     * file-system commit, which halves its time. For large blocks, writing twice would cost more.
     */
    private static final int ZERO_AHEAD_BYTES = 256 << 10;

    private static final int SMALL_BLOCK_BYTES = 32 << 10;

    /** Linux caches a file in units as large as its writes, and a store through a mapping dirties a whole unit. */
    private static final int ZERO_PIECE_BYTES = 4 << 10;

    /** Chronicle keeps its lock in the first page of a file of its own. */
    private static final int METADATA_BYTES = 16 << 10;

    /** What a new segment takes, with its folder. */
    static final int OPENING_BYTES = ZERO_AHEAD_BYTES + 2 * METADATA_BYTES;

    private final ByteBuffer zeros = ByteBuffer.allocateDirect(ZERO_PIECE_BYTES);
    private final Segment segment;
    private final Disk disk;
    private final Path path;
    private final FileChannel file;
    private final ChronicleQueue queue;
    private final ExcerptAppender appender;
    private long writtenTo;
    private long excerptStart;
    private long excerptMicros;
    private long end;
    private @Nullable DocumentContext excerpt;

    /** Makes the segment's files with every page that Chronicle will touch at first. It can be repeated. */
    static void prepare(Segment segment, Disk disk) throws IOException {
        disk.createFolder(segment.folder(), OwnerOnly.FOLDER);
        zero(segment.chronicleMetadata(), METADATA_BYTES, disk);
        zero(segment.unopenedFile(), ZERO_AHEAD_BYTES, disk);
    }

    /** Opens a segment that has been prepared, and puts its folder's entries on disk. */
    SegmentWriter(Segment segment, int edition, Disk disk) throws IOException {
        this.segment = segment;
        this.disk = disk;
        this.path = segment.file(edition);
        queue = Queues.builder(segment, edition).build();
        FileChannel created = null;
        try {
            // The appender comes first. Finding a file without a header, it would wait ten seconds and rename it.
            appender = queue.createAppender();
            appender.singleThreadedCheckDisabled(true); // Recovery makes it and the sequencer takes it over.
            Files.move(segment.unopenedFile(), path);
            created = FileChannel.open(path, StandardOpenOption.WRITE);
            file = created;
            writtenTo = ZERO_AHEAD_BYTES;
            try (DocumentContext nothing = appender.writingDocument()) {
                nothing.rollbackOnClose(); // Has Chronicle write its file header now, not under the first request.
            }
            sync();
            disk.syncFolder(segment.folder());
        } catch (IOException | RuntimeException e) {
            CloseHelper.quietCloseAll(queue, created);
            throw e;
        }
    }

    Segment segment() {
        return segment;
    }

    /** The offset after the last block, or 0 if there is none. */
    long end() {
        return end;
    }

    void append(Block block) throws IOException {
        DocumentContext open = excerpt != null ? excerpt : appender.writingDocument();
        Bytes<?> bytes = requireNonNull(open.wire()).bytes();
        long offset = BitUtil.align(bytes.writePosition(), (long) SegmentScanner.ALIGNMENT);
        long blockEnd = offset + block.length();
        try {
            if (writtenTo < blockEnd + SLACK_BYTES) {
                long ahead = block.length() <= SMALL_BLOCK_BYTES ? ZERO_AHEAD_BYTES : SLACK_BYTES;
                writeZeros(Math.max(writtenTo, blockEnd), blockEnd + ahead);
            }
            disk.write(file, block.seal(segment.place(offset)), offset);
        } catch (IOException | RuntimeException e) {
            if (excerpt == null) {
                open.rollbackOnClose();
                open.close();
            }
            throw e;
        }
        if (excerpt == null) {
            excerpt = open;
            excerptStart = offset;
            excerptMicros = block.micros();
        }
        bytes.writeSkip(blockEnd - bytes.writePosition());
        end = blockEnd;
        if (end - excerptStart >= EXCERPT_BYTES) {
            endExcerpt();
        }
    }

    void endOldExcerpt(long nowMicros) {
        if (nowMicros - excerptMicros >= EXCERPT_MICROS) {
            endExcerpt();
        }
    }

    /** Writes a block as one excerpt, through Chronicle alone. The zeros come first, so that a full disk is an exception. */
    void appendExcerpt(Block block) throws IOException {
        zeroAhead(block.length());
        try (DocumentContext own = appender.writingDocument()) {
            Bytes<?> bytes = requireNonNull(own.wire()).bytes();
            excerptStart = bytes.writePosition();
            bytes.writeSome(block.seal(segment.place(excerptStart)));
            end = bytes.writePosition();
        }
    }

    /** Where the first block of the last excerpt is. */
    long excerptStart() {
        return excerptStart;
    }

    /** Gives the file real bytes for blocks of this size, so that appending them allocates nothing. */
    void zeroAhead(int bytes) throws IOException {
        long needed = end + bytes + 2L * SLACK_BYTES; // A new excerpt may begin behind an index.
        if (writtenTo < needed) {
            writeZeros(writtenTo, needed + ZERO_AHEAD_BYTES);
        }
    }

    /** Chronicle's own sync does nothing by default and hides failures, so the file is forced directly. */
    void sync() throws IOException {
        disk.sync(file, path);
    }

    /** Closes a segment whose blocks are on disk, and makes its true length last, since retention goes by that. */
    void finish() throws IOException {
        try (file) {
            release();
            sync();
        }
    }

    /** Syncs nothing. */
    @Override
    public void close() throws IOException {
        try (file) {
            if (file.isOpen()) {
                release();
            }
        }
    }

    /** Also drops the sparse tail that Chronicle mapped ahead. */
    private void release() throws IOException {
        endExcerpt();
        appender.close();
        queue.close();
        file.truncate(Math.min(writtenTo, end + SLACK_BYTES));
        Files.deleteIfExists(segment.chronicleMetadata());
    }

    private void endExcerpt() {
        if (excerpt != null) {
            excerpt.close();
            excerpt = null;
        }
    }

    private static void zero(Path path, int length, Disk disk) throws IOException {
        try (FileChannel file = OwnerOnly.open(path)) {
            ByteBuffer piece = ByteBuffer.allocate(ZERO_PIECE_BYTES);
            for (int at = 0; at < length; at += ZERO_PIECE_BYTES) {
                disk.write(file, piece.clear(), at);
            }
        }
    }

    private void writeZeros(long from, long to) throws IOException {
        for (long at = from; at < to; at = writtenTo) {
            int piece = ZERO_PIECE_BYTES - (int) (at % ZERO_PIECE_BYTES);
            disk.write(file, zeros.clear().limit(piece), at);
            writtenTo = at + piece;
        }
    }
}
