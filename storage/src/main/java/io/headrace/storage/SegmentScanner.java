package io.headrace.storage;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.headrace.core.block.Block;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Finds a segment's sound blocks, by checksum alone. It steps over everything else, whether that is
 * Chronicle's framing, a hole or damage, so one bad byte costs one block. For one thread.
 */
final class SegmentScanner implements Closeable {
    static final long NO_LIMIT = Long.MAX_VALUE;

    /** Chronicle starts every excerpt on a multiple of this. */
    static final int ALIGNMENT = 4;

    private static final int READ_BYTES = 128 << 10;

    /**
     * A tailer takes over once this many commits' blocks have been read in a row. Opening one costs more than a seek, or a
     * rare stream's block, takes without it.
     */
    private static final int BLOCKS_BEFORE_TAILER = 2;

    /** Chronicle's framing and index put less than this between two blocks. */
    private static final int GAP_BYTES = 8 << 10;

    private final ByteBuffer window = ByteBuffer.allocateDirect(Block.MAX_BYTES + READ_BYTES);
    private final Block block = new Block(window);
    private final BlockCodec codec = new BlockCodec();
    private Segment segment;
    private int edition;
    private int blocksInRow;
    private boolean isTailing;
    private @Nullable FileChannel file;
    private @Nullable SegmentIndex index;

    /** Null unless the edition has an index, and Chronicle has read it soundly so far. */
    private @Nullable ExcerptReader excerpts;

    private long windowStart;
    private int windowLength;
    private long limit = NO_LIMIT;
    private long offset;
    private long end;

    SegmentScanner(Segment segment) throws IOException {
        this.segment = segment;
        open(segment);
    }

    /** Moves to the start of a segment. One whose file is missing has no blocks. */
    void open(Segment next) throws IOException {
        closeExcerpts();
        CloseHelper.close(file);
        segment = next;
        windowLength = 0;
        end = 0;
        file = null;
        openFile();
    }

    Segment segment() {
        return segment;
    }

    /** The index of the edition that it reads, which stays readable after a later one has replaced it. */
    @Nullable
    SegmentIndex index() {
        return index;
    }

    /**
     * Keeps reads below this offset in edition 0, so the window never holds bytes that are still to be written. Any later
     * edition is whole.
     */
    void limit(long offset) throws IOException {
        if (file == null) {
            openFile(); // The segment may have been found while it was still being made.
        }
        limit = edition == 0 ? offset : NO_LIMIT;
    }

    /** The offset of the block last found. */
    long offset() {
        return offset;
    }

    /** The offset after the block last found. */
    long end() {
        return end;
    }

    long size() throws IOException {
        return file == null ? 0 : Math.min(limit, file.size());
    }

    /** Makes the next search start here. */
    void moveTo(long offset) {
        blocksInRow = offset >= end && offset - end < GAP_BYTES ? blocksInRow : 0;
        end = offset;
    }

    /** The next sound block, valid until the next call, or null. */
    @Nullable
    Block next() throws IOException {
        if (index != null && end >= index.end().offset()) {
            return null;
        }
        isTailing |= blocksInRow >= BLOCKS_BEFORE_TAILER;
        if (excerpts != null && isTailing) {
            long at = excerpts.read(end, window);
            windowStart = at;
            windowLength = at == ExcerptReader.FAILED ? 0 : window.limit();
            Block read = windowLength >= Block.HEADER_BYTES && blockAt(at).length() <= windowLength
                    ? soundBlockAt(at)
                    : null;
            if (read != null) {
                excerpts.passed(end);
                return read;
            }
            closeExcerpts();
        }
        return nextStartingBefore(NO_LIMIT);
    }

    @Nullable
    Block nextStartingBefore(long before) throws IOException {
        for (long at = BitUtil.align(end, ALIGNMENT);
                at < before && load(at, Block.HEADER_BYTES);
                at = nextCandidate(at + ALIGNMENT)) {
            Block found = soundBlockAt(at);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    /** Takes the block at this offset, whose header is in the window, if it is sound. */
    private @Nullable Block soundBlockAt(long at) throws IOException {
        if (!blockAt(at).claims(segment.place(at))
                || !load(at, block.length())
                || !blockAt(at).matchesChecksum()) {
            return null;
        }
        Block plain = switch (block.version()) {
            case Block.VERSION -> block;
            case Block.COMPRESSED_VERSION -> codec.decompress(block);
            default -> throw DataFolder.tooNew(segment.file(edition), block.version());
        };
        if (plain == null || !plain.isWellFormed()) {
            return null;
        }
        offset = at;
        end = at + block.length();
        blocksInRow += plain.endsCommit() ? 1 : 0;
        return plain;
    }

    private void closeExcerpts() {
        CloseHelper.close(excerpts);
        excerpts = null;
        isTailing = false;
        blocksInRow = 0;
        windowLength = 0;
    }

    @Override
    public void close() throws IOException {
        CloseHelper.closeAll(codec, file, excerpts);
        BufferUtil.free(window);
    }

    /** The first offset from here that has a block's magic number, or that is not in the window. A seek spends its time here. */
    private long nextCandidate(long from) {
        int at = (int) (from - windowStart);
        while (at <= windowLength - Integer.BYTES && block.bytes().getInt(at, LITTLE_ENDIAN) != Block.MAGIC) {
            at += ALIGNMENT;
        }
        return windowStart + at;
    }

    private Block blockAt(long at) {
        return block.at((int) (at - windowStart));
    }

    /** Brings these bytes into the window, unless the file or the limit ends first. */
    private boolean load(long at, int length) throws IOException {
        if (at >= windowStart && at + length <= windowStart + windowLength) {
            return true;
        }
        if (file == null || at + length > limit) {
            return false;
        }
        boolean overlaps = at >= windowStart && at < windowStart + windowLength;
        if (overlaps) {
            window.limit(windowLength).position((int) (at - windowStart)).compact();
        } else {
            window.clear();
        }
        windowStart = at;
        window.limit((int) Math.min(length + READ_BYTES, limit - at));
        int read = 0;
        while (window.position() < length && read >= 0) {
            read = file.read(window, at + window.position());
        }
        windowLength = window.position();
        return windowLength >= length;
    }

    private void openFile() throws IOException {
        SegmentFile opened = SegmentFile.open(segment);
        file = opened == null ? null : opened.channel();
        edition = opened == null ? 0 : opened.edition();
        index = SegmentIndex.read(segment, edition);
        // Chronicle would wait ten seconds over a lock file that a power cut has left unfinished.
        if (index != null
                && file != null
                && file.size() >= index.end().offset()
                && !Files.exists(segment.chronicleMetadata())) {
            excerpts = new ExcerptReader(segment, edition, index);
        }
    }
}
