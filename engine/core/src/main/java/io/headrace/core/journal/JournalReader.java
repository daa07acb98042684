package io.headrace.core.journal;

import io.headrace.core.block.BlockCursor;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.CommitRecords;
import io.headrace.engine.record.RecordView;
import java.io.IOException;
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

    /** Visits the records from a bound through a sequence. */
    default void scan(JournalBound from, long lastSeq, RecordVisitor visitor) throws IOException {
        CommitRecords record = new CommitRecords();
        try (CommitCursor commits = new CommitCursor(openAt(from))) {
            for (Commit commit = commits.next(); commit != null; commit = commits.next()) {
                for (record.wrap(commit, commits.firstSeq()); record.next(); ) {
                    boolean inRange = record.seq() <= lastSeq && from.isReachedBy(record.seq(), commit.micros());
                    if ((inRange && !visitor.visit(record, commits.epoch())) || record.seq() >= lastSeq) {
                        return;
                    }
                }
            }
        }
    }
}
