package io.headrace.storage;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockCursor;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.RemovedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What reading every block of a journal found. */
public record Verification(long blocks, long records, long lastSeq, List<Damage> damage) {
    /** Missing records, and the places between which their remains lie. */
    public record Damage(DamageException error, long startPlace, long endPlace) {
        public LostRanges.Range range() {
            return new LostRanges.Range(error.firstSeq(), error.lastSeq());
        }
    }

    /** Checks up to what is durable now, so that it ends even beside a busy server. */
    public static Verification of(FolderReader journal) throws IOException {
        return from(JournalBound.START, journal);
    }

    static Verification from(JournalBound start, FolderReader journal) throws IOException {
        long durableSeq = journal.durableSeq();
        List<Damage> damage = new ArrayList<>();
        LongAdder blocks = new LongAdder();
        long records = 0;
        SegmentCursor cursor = journal.cursorAt(start);
        BlockCursor counted = new BlockCursor() {
            @Override
            public @Nullable Block next() throws IOException {
                Block block = cursor.next();
                if (block == null || block.firstSeq() > durableSeq) {
                    return null;
                }
                blocks.increment();
                return block;
            }

            @Override
            public void close() throws IOException {
                cursor.close();
            }
        };
        try (CommitCursor commits = new CommitCursor(counted)) {
            while (true) {
                try {
                    Commit commit = commits.next();
                    if (commit == null) {
                        return new Verification(blocks.sum(), records, durableSeq, damage);
                    }
                    while (commit.next(Commit.BATCH)) {
                        records += commit.batchCount();
                    }
                } catch (DamageException e) {
                    damage.add(new Damage(e, cursor.gapStart(), cursor.gapEnd()));
                } catch (RemovedException overtaken) {
                    // Retention is ahead of this check, and what it removed needs none.
                }
            }
        }
    }
}
