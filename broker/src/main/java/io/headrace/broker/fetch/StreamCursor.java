package io.headrace.broker.fetch;

import io.headrace.broker.records.Message;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.block.DamageException;
import io.headrace.core.consumer.Consumers;
import io.headrace.core.consumer.Partitioner;
import io.headrace.core.journal.JournalBound;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one stream's records in order. For one thread at a time. */
final class StreamCursor implements Closeable {
    /** Reading past this many sequences costs about as much as opening another cursor. */
    private static final long NEAR = 10_000;

    final CommitRecords record = new CommitRecords();
    final Partitioner partitioner;
    final Message message;
    long idleSinceNanos;

    private final String stream;
    private final CommitCursor commits;
    private long soughtSeq;
    private boolean isOnRecord;

    StreamCursor(String stream, long seq, Consumers consumers, String journalId) throws IOException {
        this.stream = stream;
        this.soughtSeq = seq;
        this.partitioner = consumers.partitions.partitioner(stream);
        this.message = new Message(journalId);
        this.commits = new CommitCursor(consumers.reader.openAt(JournalBound.atSeq(seq), stream::equals));
    }

    boolean isJustBefore(String wanted, long seq) {
        return seq >= soughtSeq && seq - Math.max(soughtSeq, record.seq()) <= NEAR && stream.equals(wanted);
    }

    /** Moves to the stream's first record at or after a sequence, and returns false if none is durable yet. */
    boolean seek(long seq) throws IOException {
        soughtSeq = seq;
        while (!isOnRecord || record.seq() < seq) {
            isOnRecord = false;
            if (!record.next()) {
                Commit commit = nextCommit();
                if (commit == null) {
                    return false;
                }
                if (commits.firstSeq() + commit.count() > seq) {
                    record.wrap(commit, commits.firstSeq());
                }
            } else if (stream.equals(record.stream())) {
                isOnRecord = true;
            } else {
                record.skipBatch();
            }
        }
        return true;
    }

    /** Passes the rest of the current record's batch, and returns the sequence after it. */
    long skipBatch() {
        isOnRecord = false;
        record.skipBatch();
        soughtSeq = record.seq() + 1;
        return soughtSeq;
    }

    @Override
    public void close() throws IOException {
        commits.close();
    }

    private @Nullable Commit nextCommit() throws IOException {
        while (true) {
            try {
                return commits.next();
            } catch (DamageException damage) {
                if (damage.lastSeq() >= soughtSeq) {
                    throw damage;
                }
            }
        }
    }
}
