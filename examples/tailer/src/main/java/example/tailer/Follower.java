package example.tailer;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands over a journal's durable records in order, each once. Its only position is the next sequence, because a rewrite
 * moves every record to another file and another excerpt. For one thread.
 */
final class Follower implements AutoCloseable {
    private final DataFolder data;

    /** The pieces so far of a commit that spans blocks. */
    private final ByteArrayOutputStream commits = new ByteArrayOutputStream();

    private int nextFragment;
    private long nextSeq;
    private @Nullable BlockTailer tailer;

    Follower(DataFolder data, long firstSeq) {
        this.data = data;
        this.nextSeq = firstSeq;
    }

    /** Hands over the records that can be read now. Throws, rather than skips, if the next ones are gone or damaged. */
    void poll(Consumer<JournalRecord> records) throws IOException {
        // The mark is read before the segments are listed, so the list has every segment that the mark reaches.
        long durableSeq = data.durableSeq();
        List<DataFolder.Segment> segments = data.segments();
        for (int i = 0; i < segments.size() && nextSeq <= durableSeq; i++) {
            DataFolder.Segment segment = segments.get(i);
            if (nextSeq < segment.firstSeq()) {
                throw new IOException("Retention has removed sequences %d to %d. To go on, start after %2$d."
                        .formatted(nextSeq, segment.firstSeq() - 1));
            }
            // A crash can leave unsynced records at a segment's end, whose sequences the next segment uses again.
            long lastSeq = i + 1 < segments.size()
                    ? Math.min(durableSeq, segments.get(i + 1).firstSeq() - 1)
                    : durableSeq;
            if (nextSeq <= lastSeq && !readUpTo(lastSeq, segment, records)) {
                return;
            }
        }
    }

    @Override
    public void close() {
        if (tailer != null) {
            tailer.close();
            tailer = null;
        }
        nextFragment = 0;
    }

    /** Returns false if the rest must wait: for the server to end an excerpt, or after a crash to rewrite the segment. */
    private boolean readUpTo(long lastSeq, DataFolder.Segment segment, Consumer<JournalRecord> records)
            throws IOException {
        while (nextSeq <= lastSeq) {
            Block block = nextBlock(segment);
            if (block == null) {
                return false;
            }
            boolean isSound = block.matchesChecksum();
            long firstReadable = isSound ? block.firstSeq() : block.nextSeq();
            if (firstReadable > nextSeq) {
                throw new IOException(
                        "Sequences %d to %d cannot be read from %s. Run 'headrace verify', or start after %2$d."
                                .formatted(nextSeq, firstReadable - 1, segment.folder()));
            }
            if (isSound && join(block)) {
                Commits.decode(commits.toByteArray(), block.firstSeq(), record -> {
                    if (record.seq() >= nextSeq && record.seq() <= lastSeq) {
                        records.accept(record);
                    }
                });
                nextSeq = Math.min(block.nextSeq(), lastSeq + 1);
                if (nextSeq < block.nextSeq()) {
                    close(); // The block reaches past the mark, so it has to be read again.
                }
            }
        }
        return true;
    }

    /** Returns whether {@link #commits} now holds whole commits, with records that have not been handed over. */
    private boolean join(Block block) {
        if (block.fragment() == 0) {
            commits.reset();
            nextFragment = 0;
        }
        if (block.fragment() != nextFragment || (block.endsCommit() && block.nextSeq() <= nextSeq)) {
            return false;
        }
        commits.writeBytes(block.body());
        nextFragment = block.endsCommit() ? 0 : nextFragment + 1;
        return block.endsCommit();
    }

    /** Reads the segment's highest edition. A new edition is read from its start, and {@link #join} passes the old records. */
    private @Nullable Block nextBlock(DataFolder.Segment segment) {
        List<String> files = segment.files();
        int edition = segment.edition();
        try {
            if (tailer == null || !tailer.reads(segment, edition)) {
                close();
                if (edition < 0) {
                    return null; // Retention is removing the segment.
                }
                tailer = new BlockTailer(segment, edition);
            }
            return tailer.next();
        } catch (RuntimeException e) {
            if (segment.files().equals(files)) {
                throw e;
            }
            return null; // A roll, a rewrite or retention deleted a file while Chronicle opened it.
        }
    }
}
