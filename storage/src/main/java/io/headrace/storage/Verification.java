package io.headrace.storage;

import io.headrace.core.block.Block;
import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.RemovedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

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
        long blocks = 0;
        long records = 0;
        try (SegmentCursor cursor = journal.cursorAt(start)) {
            while (true) {
                try {
                    Block block = cursor.next();
                    if (block == null || block.firstSeq() > durableSeq) {
                        return new Verification(blocks, records, durableSeq, damage);
                    }
                    blocks++;
                    records += block.nextSeq() - block.firstSeq();
                } catch (DamageException e) {
                    damage.add(new Damage(e, cursor.gapStart(), cursor.gapEnd()));
                } catch (RemovedException overtaken) {
                    // Retention is ahead of this check, and what it removed needs none.
                }
            }
        }
    }
}
