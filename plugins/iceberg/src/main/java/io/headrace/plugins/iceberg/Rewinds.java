package io.headrace.plugins.iceberg;

import io.headrace.engine.flow.Progress;
import io.headrace.kit.table.CopyPhase;
import io.headrace.plugins.iceberg.files.StoredRows;
import io.headrace.plugins.iceberg.rows.Columns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import org.apache.iceberg.Snapshot;

/** Finds and removes a target's rows by the journal positions that wrote them, for {@code flow rewind} and {@code erase}. */
record Rewinds(LakeSession session, LakeTables tables) {
    List<String> describe(long afterSeq) throws IOException {
        List<String> lines = new ArrayList<>();
        for (LakeTable table : tables.all()) {
            TableState state = table.state;
            if (state.seq() <= afterSeq) {
                continue;
            }
            if (!isUndone(table, afterSeq)) {
                lines.add("applies the changes to " + table.name + " again by key, over the rows that are there");
            } else if (afterSeq < state.untracedSeq
                    || (!state.isStaged()
                            && table.read(table.table.currentSnapshot()).ownRows() < state.ownRows)) {
                lines.add("cannot find all rows of " + table.name
                        + ", because another program has rewritten its files, so some may be there twice");
            } else {
                lines.add("removes the rows that " + table.name + " got after sequence " + afterSeq);
            }
        }
        return lines;
    }

    /** Each table commits its own rewind, so one that has it already is left alone after a crash. */
    void rewind(Progress to, boolean replace) throws IOException {
        Progress committed = session.context.committed();
        for (LakeTable table : tables.all()) {
            Progress own = table.state.progress;
            if (own == null || own.generation() >= to.generation()) {
                continue;
            }
            if (tables.isForeign(own)) {
                table.state.forgetHistory();
                table.begin();
                table.commit(to);
            } else if (own.seq() > to.seq()) {
                table.begin();
                // A crash may have left this table ahead of the others, which a rewind that repeats nothing must not
                // forget.
                boolean repeats = replace || committed == null || to.seq() < committed.seq();
                if (repeats) {
                    goBack(table, to.seq(), replace);
                }
                table.commit(repeats ? to : new Progress(own.journal(), own.epoch(), to.generation(), own.seq()));
            }
        }
        tables.commit(to);
    }

    /** The tables in which any snapshot has a row from these positions, even one that is deleted. */
    List<String> tablesWith(LongPredicate positions) throws IOException {
        List<String> found = new ArrayList<>();
        for (LakeTable table : tables.all()) {
            Set<String> seen = new HashSet<>();
            for (Snapshot snapshot : table.table.snapshots()) {
                if (table.read(snapshot).hasWritten(positions, seen)) {
                    found.add(table.name.toString());
                    break;
                }
            }
        }
        return found;
    }

    /**
     * Whether removing the later rows takes a table back to a position. It does not if they have replaced earlier ones, and then
     * the keys keep duplicates out.
     */
    private static boolean isUndone(LakeTable table, long afterSeq) {
        TableState state = table.state;
        return !state.hasKey
                || table.columns().keepsHistory()
                || state.removedSeq <= afterSeq
                || afterSeq < state.firstSeq;
    }

    private void goBack(LakeTable table, long afterSeq, boolean replace) throws IOException {
        Copies copies = new Copies(session, table);
        for (CopyState copy : table.state.copies.values()) {
            boolean wasStaged = copy.phase == CopyPhase.STAGED;
            if (wasStaged || (copy.phase == CopyPhase.STOPPED && copy.stoppedSeq > afterSeq)) {
                copies.enter(copy, CopyPhase.STREAMING, "");
            }
            // Deletes that are repeated in a table without a key could take a second of two equal rows.
            boolean mayDiffer = !table.state.hasKey
                    && !table.columns().keepsHistory()
                    && table.state.removedSeq > afterSeq
                    && afterSeq >= table.state.firstSeq;
            if ((wasStaged || (replace && mayDiffer)) && session.context.isCapturing(copy.origin.source())) {
                copies.reload(copy, "its flow was rewound");
            }
        }
        if (replace && isUndone(table, afterSeq)) {
            Columns columns = table.columns();
            StoredRows.Outcome reopening = row -> {
                row.values[columns.validTo] = null;
                row.values[columns.endedIndex] = null;
                return row;
            };
            table.stored()
                    .changeAfter(
                            afterSeq,
                            row -> row.values[columns.positionIndex] instanceof Long written && written > afterSeq
                                    ? StoredRows.Outcome.REMOVAL
                                    : row.values[columns.endedIndex] instanceof Long ended && ended > afterSeq
                                            ? reopening
                                            : null);
            table.renewIndex();
        }
    }
}
