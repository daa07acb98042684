package io.headrace.storage;

import static java.util.Objects.requireNonNull;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockWriter;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.DamageException;
import io.headrace.engine.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes a closed segment's next edition, in short steps: it writes the edition aside, syncs it, reads it back, and only then
 * moves it into the segment's folder. Closing it earlier leaves the segment as it was. For one thread at a time.
 */
final class SegmentRewrite implements Closeable {
    /** A step reads this much, which takes a few milliseconds. */
    static final int STEP_BYTES = 1 << 20;

    /** A seek decompresses one block of about this size. Larger blocks would compress only a little better. */
    private static final int BLOCK_BYTES = 256 << 10;

    /** Syncing this often keeps the journal's own syncs from queueing behind a large one. */
    private static final int UNSYNCED_BYTES = 1 << 20;

    private final DataFolder data;
    private final Disk disk;
    private final Segment segment;
    private final Segment aside;
    private final long nextSeq;
    private final int edition;
    private final boolean compresses;
    private final BlockCodec codec = new BlockCodec();
    private final SegmentIndex.Builder index = new SegmentIndex.Builder();
    private final CRC32C copied = new CRC32C();
    private final CRC32C readBack = new CRC32C();

    /** Reads the old edition, and then the new one. */
    private CommitCursor commits;

    private @Nullable SegmentWriter writer;
    private @Nullable BlockWriter blocks;
    private boolean isWritten;
    private long syncedTo;

    /** {@code nextSeq} is where the next segment starts. */
    SegmentRewrite(DataFolder data, Disk disk, Segment segment, long nextSeq, boolean compresses) throws IOException {
        this.data = data;
        this.disk = disk;
        this.segment = segment;
        this.aside = segment.in(data.rewriting());
        this.nextSeq = nextSeq;
        this.edition = segment.edition() + 1;
        this.compresses = compresses;
        this.commits = new CommitCursor(SegmentCursor.within(data, segment, nextSeq));
    }

    /**
     * Takes the next step, and returns whether the rewrite is complete.
     *
     * @throws DamageException if the segment lacks records, in which case it must stay as it is
     */
    boolean step() throws IOException {
        for (int bytes = 0; bytes < STEP_BYTES; ) {
            Commit commit = next();
            if (commit == null) {
                return isWritten ? install() : finishWriting();
            }
            bytes += commit.length();
            digest(commit, isWritten ? readBack : copied);
            if (!isWritten) {
                copy(commit);
            }
        }
        return false;
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(commits, writer, blocks, codec);
        IoUtil.delete(aside.folder().toFile(), true);
    }

    private @Nullable Commit next() throws IOException {
        try {
            return commits.next();
        } catch (DamageException damage) {
            if (isWritten) {
                throw misread();
            }
            throw damage;
        }
    }

    private void digest(Commit commit, CRC32C digest) {
        digest.update(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(commits.firstSeq())
                .putLong(commits.epoch())
                .flip());
        digest.update(commit.bytes().byteBuffer().duplicate().clear().slice(commit.offset(), commit.length()));
    }

    private void copy(Commit commit) throws IOException {
        if (blocks == null) {
            IoUtil.delete(aside.folder().toFile(), true);
            SegmentWriter.prepare(aside, disk);
            writer = new SegmentWriter(aside, edition, disk);
            blocks = new BlockWriter(this::append, segment.firstSeq(), commits.epoch());
        }
        requireReached(commits.firstSeq());
        if (blocks.pendingBytes() + commit.length() > BLOCK_BYTES) {
            blocks.flush();
        }
        for (commit.rewind(); commit.next(Commit.BATCH); ) {
            index.count(commit.batchStream(), commit.batchCount());
        }
        blocks.add(commit, commit.micros());
    }

    private void append(Block block) throws IOException {
        SegmentWriter out = requireNonNull(writer);
        out.appendExcerpt(compresses ? codec.compress(block) : block);
        if (block.fragment() == 0) {
            index.addRun(new SegmentIndex.Run(out.excerptStart(), block.firstSeq(), block.micros()));
        }
        if (out.end() - syncedTo >= UNSYNCED_BYTES) {
            out.sync();
            syncedTo = out.end();
        }
    }

    /** A cursor passes over records that a repair has given up, but their remains must stay. */
    private void requireReached(long seq) {
        long reached = blocks == null ? segment.firstSeq() : blocks.nextSeq();
        if (reached != seq) {
            throw new DamageException(reached, seq - 1, segment.file().toString());
        }
    }

    /** Returns whether that completes the rewrite, which it does for a segment that holds nothing. */
    private boolean finishWriting() throws IOException {
        requireReached(nextSeq);
        if (blocks == null) {
            return true;
        }
        blocks.flush();
        requireNonNull(writer).finish();
        CommitCursor old = commits;
        commits = new CommitCursor(SegmentCursor.within(data, aside, nextSeq));
        old.close();
        isWritten = true;
        return false;
    }

    private boolean install() throws IOException {
        if (readBack.getValue() != copied.getValue()) {
            throw misread();
        }
        byte[] stored = index.finish(requireNonNull(writer).end(), nextSeq, compresses);
        SegmentFile.install(aside.file(edition), stored, segment, edition, disk);
        return true;
    }

    private IOException misread() {
        return new IOException(aside.file(edition) + " does not read back as it was written. Check the disk.");
    }
}
