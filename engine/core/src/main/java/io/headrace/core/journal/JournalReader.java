package io.headrace.core.journal;

import io.headrace.core.block.BlockCursor;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.block.DamageException;
import io.headrace.engine.record.RecordView;
import java.io.IOException;
import java.util.Map;
import java.util.function.Predicate;

/** The reading side of the journal, which shows only what is durable. Safe for any thread. */
public interface JournalReader {
    /** Looks at one record. Returns false to stop. */
    @FunctionalInterface
    interface RecordVisitor {
        boolean visit(RecordView record, long epoch) throws IOException;
    }

    /** The last durable sequence, or 0 if there is none. */
    long durableSeq();

    /** The oldest sequence that is kept, or the next one if none is. */
    long firstSeq() throws IOException;

    /**
     * A cursor at or a little before the first record that reaches {@code from}.
     *
     * @throws RemovedException if the range starts in records that are no longer kept
     */
    BlockCursor openAt(JournalBound from) throws IOException;

    /** Like {@link #openAt(JournalBound)}, but the cursor may pass over commits that have no record of these streams. */
    BlockCursor openAt(JournalBound from, Predicate<String> streams) throws IOException;

    /** How far retention has removed single streams. Read it after opening a cursor, so that it covers what the cursor starts in. */
    ExpiredStreams expired() throws IOException;

    /** How many records each stream has after one sequence, through another. It reads only what no index counts. */
    Map<String, Long> count(long afterSeq, long throughSeq) throws IOException;

    /** Each stream's last sequence in some whole segments, which follow one sequence and end at another. It reads only what no index has. */
    Map<String, Long> lastSeqs(long afterSeq, long throughSeq) throws IOException;

    /** Visits the records that are kept, from a bound through a sequence. */
    default void scan(JournalBound from, long lastSeq, RecordVisitor visitor) throws IOException {
        scan(openAt(from), from, lastSeq, visitor);
    }

    /** Like {@link #scan(JournalBound, long, RecordVisitor)}, for the records of these streams. */
    default void scan(JournalBound from, long lastSeq, Predicate<String> streams, RecordVisitor visitor)
            throws IOException {
        try {
            scan(
                    openAt(from, streams),
                    from,
                    lastSeq,
                    (record, epoch) -> !streams.test(record.stream()) || visitor.visit(record, epoch));
        } catch (DamageException damage) {
            if (damage.firstSeq()
                    <= lastSeq) { // A cursor that passes over other streams can meet damage beyond the range.
                throw damage;
            }
        }
    }

    private static void scan(BlockCursor blocks, JournalBound from, long lastSeq, RecordVisitor visitor)
            throws IOException {
        CommitRecords record = new CommitRecords();
        try (CommitCursor commits = new CommitCursor(blocks)) {
            for (Commit commit = commits.next(); commit != null; commit = commits.next()) {
                for (record.wrap(commit, commits.firstSeq()); record.next(); ) {
                    boolean inRange = record.seq() <= lastSeq && from.isReachedBy(record.seq(), commit.micros());
                    if ((inRange && !visitor.visit(record, commits.epoch())) || record.seq() >= lastSeq) {
                        return;
                    }
                }
                if (record.seq() >= lastSeq) {
                    return;
                }
            }
        }
    }
}
