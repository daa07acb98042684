package io.headrace.plugins.iceberg;

import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.table.CopyPhase;
import io.headrace.kit.table.Notice;
import io.headrace.plugins.iceberg.rows.Moment;
import java.io.IOException;
import org.apache.iceberg.SnapshotRef;

/** Moves the copies in one table through their phases: loads, and the troubles that call for one. The table's transaction must be open. */
record Copies(LakeSession session, LakeTable table) {
    /** Finds or makes the entry of a source table. */
    CopyState claim(Origin origin, boolean isLoading) throws IOException {
        CopyState copy = table.state.copies.get(origin);
        if (copy == null) {
            boolean isEmpty = table.stored().liveRows() == 0;
            table.state.hasOtherRows |= !isEmpty && table.state.copies.isEmpty() && session.config.table() != null;
            copy = new CopyState(origin);
            copy.phase = isLoading ? CopyPhase.LOADING : CopyPhase.STREAMING;
            copy.isFirstLoad = isLoading && isEmpty;
            table.state.copies.put(origin, copy);
        }
        return copy;
    }

    /** Whether the table has rows that a load or a truncate of this one source table must not remove. */
    boolean isShared(CopyState copy) {
        return table.hasOtherWriters() || table.state.copies.values().stream().anyMatch(other -> !other.equals(copy));
    }

    /** A load begins. Only one that may remove rows is staged, and any other is merged into the rows by key. */
    void start(CopyState copy, StoredDocument notice, boolean hasKey, boolean picksChanges, Moment when)
            throws IOException {
        TableStatus.Reload kind = TableStatus.Reload.valueOf(notice.text("kind"));
        boolean isReload = notice.flag("isReload");
        boolean isAutomatic = isReload && kind == TableStatus.Reload.AUTOMATIC;
        abandon(copy);
        copy.awaitsLoad = false;
        if (isAutomatic && copy.phase == CopyPhase.DIVERGED) {
            return;
        }
        boolean replaces = isReload
                && (kind == TableStatus.Reload.REPLACE
                        ? !isShared(copy) && !picksChanges
                        : whatIsKept(copy).isEmpty());
        if (replaces) {
            table.stage();
            copy.enter(CopyPhase.STAGED, "");
            table.state.loadMicros = when.micros();
            table.state.isLoadFresh = true;
            table.state.hasOtherRows = false;
            table.fitted.clear();
            table.stored().clear(when);
            table.renewIndex();
        } else if (isAutomatic) {
            diverge(copy, "the source has loaded the table again");
        } else if (isReload && !hasKey) {
            copy.enter(
                    CopyPhase.DIVERGED,
                    "its load can neither replace the rows of " + table.name
                            + " nor be merged with them, since it has no key. Drop that table, and load all its source tables again.");
        } else {
            copy.enter(CopyPhase.LOADING, "");
            if (isReload && isShared(copy)) {
                session.context.warn(table.name + " also has rows from elsewhere, so the load of " + copy.origin.table()
                        + " removes none.");
            }
        }
    }

    /** The load is complete, so its branch becomes the main one. */
    void finish(CopyState copy) throws IOException {
        if (copy.phase == CopyPhase.STAGED) {
            new Successors(table).promote(table.columns().keepsHistory());
            table.stage();
            table.transaction()
                    .manageSnapshots()
                    .replaceBranch(SnapshotRef.MAIN_BRANCH, LakeTable.LOAD_BRANCH)
                    .removeBranch(LakeTable.LOAD_BRANCH)
                    .commit();
            table.state.isLoadFresh = false;
            table.pending().hasRemovedRow = true;
        }
        copy.isFirstLoad = false;
        copy.enter(CopyPhase.STREAMING, copy.awaitsLoad ? copy.reason : "");
    }

    /** The source will load the table again, so its changes are of no use until then. */
    void suspend(CopyState copy, String cause) throws IOException {
        if (copy.phase != CopyPhase.DIVERGED && whatIsKept(copy).isEmpty()) {
            enter(copy, CopyPhase.SUSPENDED, "");
        } else if (copy.phase != CopyPhase.DIVERGED) {
            diverge(copy, cause);
        }
    }

    /** Has the source load the table again, unless that would remove rows that are kept on purpose. Changes are applied meanwhile. */
    void reload(CopyState copy, String cause) throws IOException {
        if (copy.awaitsLoad || copy.phase == CopyPhase.DIVERGED || !copy.phase.takesChanges()) {
            return;
        }
        if (whatIsKept(copy).isEmpty()) {
            session.context.requestReload(
                    copy.origin.source(), copy.origin.table().toString());
            copy.awaitsLoad = true;
            copy.reason = cause + ", so it is to be loaded again.";
        } else {
            diverge(copy, cause);
        }
    }

    void diverge(CopyState copy, String cause) throws IOException {
        enter(
                copy,
                CopyPhase.DIVERGED,
                cause + ", and a load would remove " + whatIsKept(copy) + ". To load it all the same, run "
                        + Notice.reloadCommand(copy.origin.table()) + ".");
    }

    /** A change has failed, so the copy passes over everything from {@code fromSeq} on. */
    void stop(CopyState copy, long fromSeq, String why) throws IOException {
        if (copy.awaitsLoad) {
            enter(
                    copy,
                    CopyPhase.SUSPENDED,
                    copy.reason); // The load that is on its way makes up for what is passed over.
            return;
        }
        enter(
                copy,
                CopyPhase.STOPPED,
                why + " Then run "
                        + (session.context.isCapturing(copy.origin.source())
                                ? Notice.reloadCommand(copy.origin.table())
                                : "'headrace flow rewind " + session.context.flowId() + " --to " + fromSeq
                                        + " --replace'")
                        + ".");
        copy.stoppedSeq = fromSeq;
    }

    /** Enters a phase in which no load goes on. */
    void enter(CopyState copy, CopyPhase phase, String reason) throws IOException {
        abandon(copy);
        copy.enter(phase, reason);
    }

    /** Asks for a load if an update has brought in a row without some of its values. */
    void beforeCommit() throws IOException {
        table.pending().spill();
        if (table.pending().hasMissedRow && table.mayLackValues) {
            for (CopyState copy : table.state.copies.values()) {
                reload(
                        copy,
                        "a row came into the flow's selection without a large column that its update did not send");
            }
        }
        table.pending().hasMissedRow = false;
        table.mayLackValues = false;
    }

    /** Drops a staged load. The files of its branch go when its snapshots expire. */
    void abandon(CopyState copy) throws IOException {
        if (copy.phase == CopyPhase.STAGED) {
            table.stage();
            table.transaction()
                    .manageSnapshots()
                    .removeBranch(LakeTable.LOAD_BRANCH)
                    .commit();
            copy.phase = CopyPhase.SUSPENDED;
            table.state.isLoadFresh = false;
            table.leaveBranch();
            new Successors(table).drop();
            table.state.copies.values().stream()
                    .filter(other -> !other.equals(copy))
                    .forEach(other -> other.enter(
                            CopyPhase.DIVERGED,
                            "its rows were dropped with an unfinished load of " + copy.origin.table() + ". Run "
                                    + Notice.reloadCommand(other.origin.table()) + "."));
        }
    }

    private String whatIsKept(CopyState copy) {
        if (isShared(copy) || table.state.hasOtherRows) {
            return "the rows that " + table.name + " has from elsewhere";
        }
        return copy.keepsRows && !copy.isFirstLoad && !table.columns().keepsHistory()
                ? "the deleted rows that the flow keeps in " + table.name
                : "";
    }
}
