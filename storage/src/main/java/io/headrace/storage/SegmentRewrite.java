package io.headrace.storage;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockWriter;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.DamageException;
import io.headrace.core.journal.CommitEditor;
import io.headrace.engine.io.Disk;
import io.headrace.kit.Io;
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
    /** A step reads this much and compresses one block at most, so a request that needs its core waits under a millisecond. */
    private static final int STEP_BYTES = 128 << 10;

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
    private final Removals removals;
    private final CommitEditor editor;
    private final IndexBuilder index = new IndexBuilder();
    private final CRC32C copied = new CRC32C();
    private final CRC32C readBack = new CRC32C();

    /** Reads the old edition, and then the new one. */
    private CommitCursor commits;

    private @Nullable SegmentWriter writer;
    private @Nullable BlockWriter blocks;
    private boolean isWritten;
    private long syncedTo;

    SegmentRewrite(DataFolder data, Disk disk, ClosedSegment closed, boolean compresses, Removals removals)
            throws IOException {
        this.data = data;
        this.disk = disk;
        this.segment = closed.segment();
        this.aside = segment.in(data.rewriting());
        this.nextSeq = closed.nextSeq();
        this.edition = segment.edition() + 1;
        this.compresses = compresses;
        this.removals = removals;
        this.editor = new CommitEditor(removals.expired(), removals.erasures(), this::copy);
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
            if (isWritten) {
                digest(commit, commits.firstSeq(), readBack);
            } else {
                editor.edit(commit, commits.firstSeq());
            }
        }
        return false;
    }

    /** Takes all the steps for a backup's unfinished copy, and takes the records from {@code restSeq} on from the whole segment. */
    void runWith(Io.Supplier<SegmentCursor> whole, long restSeq) throws IOException {
        for (long seq = segment.firstSeq(); seq < restSeq; ) {
            Commit commit = commits.next();
            if (commit == null) {
                break;
            }
            seq = commits.firstSeq() + commit.count();
            editor.edit(commit, commits.firstSeq());
        }
        CommitCursor rest = new CommitCursor(whole.get());
        commits.close();
        commits = rest;
        for (Commit commit = rest.next(); commit != null; commit = rest.next()) {
            if (rest.firstSeq() >= restSeq) {
                editor.edit(commit, rest.firstSeq());
            } else if (rest.firstSeq() + commit.count() > restSeq) {
                editor.editTail(commit, rest.firstSeq(), restSeq);
            }
        }
        run();
    }

    /** Takes all the steps. */
    void run() throws IOException {
        while (!step()) {
            // Each step is short.
        }
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(commits, writer, blocks, codec, editor);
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

    private void digest(Commit commit, long firstSeq, CRC32C digest) {
        digest.update(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(firstSeq)
                .putLong(commits.epoch())
                .flip());
        ByteBuffer memory = commit.bytes().byteBuffer();
        if (memory == null) { // A small commit that was edited is on the heap.
            digest.update(commit.bytes().byteArray(), commit.offset(), commit.length());
        } else {
            digest.update(memory.duplicate().clear().slice(commit.offset(), commit.length()));
        }
    }

    private SegmentWriter writer() throws IOException {
        if (writer == null) {
            IoUtil.delete(aside.folder().toFile(), true);
            SegmentWriter.prepare(aside, disk);
            writer = new SegmentWriter(aside, edition, disk);
        }
        return writer;
    }

    private void copy(Commit commit, long firstSeq, long micros) throws IOException {
        requireReached(firstSeq);
        if (blocks == null || blocks.nextSeq() != firstSeq) {
            endBlocks();
            blocks = new BlockWriter(this::append, firstSeq, commits.epoch());
        }
        if (blocks.pendingBytes() + commit.length() > BLOCK_BYTES) {
            blocks.flush();
        }
        index.addCommit(commit, firstSeq, micros);
        blocks.add(commit, micros);
        digest(commit, firstSeq, copied);
    }

    private void endBlocks() throws IOException {
        if (blocks != null) {
            blocks.flush();
            blocks.close();
            blocks = null;
        }
    }

    private void append(Block block) throws IOException {
        SegmentWriter out = writer();
        Block stored = compresses ? codec.compress(block) : block;
        out.appendExcerpt(stored);
        index.addBlock(block, out.excerptStart(), stored.length());
        if (out.end() - syncedTo >= UNSYNCED_BYTES) {
            out.sync();
            syncedTo = out.end();
        }
    }

    /** A cursor passes over records that a repair has given up, but their remains stay unless something is to be removed. */
    private void requireReached(long seq) throws IOException {
        long reached = blocks == null ? segment.firstSeq() : blocks.nextSeq();
        if (reached != seq && removals.isEmpty()) {
            throw new DamageException(reached, seq - 1, segment.file().toString());
        }
    }

    /** Returns whether that completes the rewrite, which it does for a segment that holds nothing. */
    private boolean finishWriting() throws IOException {
        editor.flush();
        requireReached(nextSeq);
        if (blocks == null && removals.isEmpty()) {
            return true;
        }
        endBlocks();
        writer().finish();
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
        SegmentIndex made = index.finish(writer().end(), nextSeq, compresses, removals.lastErasure());
        SegmentFile.install(aside.file(edition), made, data, segment, edition, disk);
        return true;
    }

    private IOException misread() {
        return new IOException(aside.file(edition) + " does not read back as it was written. Check the disk.");
    }
}
