package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.CopyPhase;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Moves a copy through its phases as its source's notices say. For one thread. */
final class NoticeHandler {
    private static final AttributeName TYPE = new AttributeName("sdc.event.type");
    private static final AttributeName VENDOR = new AttributeName(TableAttributes.VENDOR);

    private final TargetSession session;
    private final Copies copies;
    private final StagingTables staging;
    private final Destinations destinations;
    private final ExactChanges exact;

    /** The shared tables that the open transaction has emptied, for the loads of all their sources. */
    private final Set<TableName> emptied = new HashSet<>();

    NoticeHandler(TargetSession session, Copies copies, StagingTables staging, Destinations destinations) {
        this.session = session;
        this.copies = copies;
        this.staging = staging;
        this.destinations = destinations;
        this.exact = new ExactChanges(session, copies, destinations);
    }

    void take(Copy copy, FlowRecord notice, @Nullable FlowRecord probe) throws SQLException, IOException {
        TableRowReader rows = session.planner.rows;
        Notice kind = Notice.of(rows.attribute(notice, TYPE)).orElse(null);
        StoredDocument fields = Notice.fieldsOf(notice);
        TableRow described = rows.describe(notice, copy.origin);
        boolean passesDeletes = probe != null && session.planner.code(probe).equals(Operation.DELETE.code());
        boolean startsOver = kind == Notice.STARTED && fields.text("kind").equals(TableStatus.Reload.REPLACE.name());
        copy.keepsDeleted = !passesDeletes || (copy.keepsDeleted && !startsOver);
        TableName named = probe == null || session.namesByRow() ? null : rows.name(probe);

        if (named != null
                && kind != Notice.STARTED
                && kind != Notice.READY
                && session.tables.get(named).exists()
                && copy.tables.isEmpty()) {
            destinations.claim(copy, session.tables.get(named), new TableRow(named, Map.of(), Map.of(), List.of()));
        }
        if (kind == Notice.STARTED) {
            start(copy, fields, session.planner.timeOf(notice));
        } else if (kind == Notice.KNOWN) {
            copy.reactions = fields.texts("reactions");
        } else if (kind == Notice.READY) {
            finish(copy, named == null ? null : described.in(named).blank(), described, session.planner.timeOf(notice));
        } else if (kind == Notice.STALE && fields.flag("reloads")) {
            suspend(copy, fields.text("cause"));
        } else if (kind == Notice.DDL && fields.has("dropped")) {
            staging.abandon(copy);
            copy.enter(CopyPhase.DROPPED, "");
        } else if (kind == Notice.DDL
                && fields.has("exact")
                && copy.takesChanges()
                && !exact.alterColumns(copy, fields, described)) {
            destinations.reload(copy, "the copy cannot make the source's change of columns by itself");
        } else if (kind == Notice.CASCADE
                && copy.takesChanges()
                && !copy.isBehind
                && !exact.cascade(copy, fields, passesDeletes, Vendor.named(rows.attribute(notice, VENDOR)))) {
            destinations.reload(copy, "a foreign key's cascade, which the log leaves out, may have changed its rows");
        }
    }

    /** Does what MySQL could not within the transaction that has just been committed, and returns whether there was anything. */
    boolean afterCommit() throws SQLException {
        emptied.clear();
        session.hasLoosenedTables = false;
        boolean hasWorked = false;
        for (Copy copy : copies.all()) {
            for (Copy.Staged staged : copy.toTighten) {
                for (String statement : new Reshaping(session, staging, staged).tightenInMySql()) {
                    session.sql.execute(statement);
                }
            }
            for (TableName table : copy.toDrop) {
                session.sql.execute("DROP TABLE IF EXISTS " + table.sql(Vendor.MYSQL));
            }
            if (!copy.toDrop.isEmpty()) {
                copies.use(copy).toDrop.clear();
                copy.toTighten.clear();
                session.tables.forget();
                hasWorked = true;
            }
        }
        return hasWorked;
    }

    private void suspend(Copy copy, String cause) throws SQLException {
        if (copy.phase == CopyPhase.DIVERGED || (copy.tables.isEmpty() && copy.keepsDeleted)) {
            return;
        }
        String kept = destinations.whatIsKept(copy);
        if (kept.isEmpty()) {
            staging.abandon(copy);
            copy.enter(CopyPhase.SUSPENDED, "");
        } else {
            destinations.diverge(copy, cause, kept);
        }
    }

    private void start(Copy copy, StoredDocument notice, String time) throws SQLException {
        TableStatus.Reload kind = TableStatus.Reload.valueOf(notice.text("kind"));
        boolean isReload = notice.flag("isReload");
        staging.abandon(copy);
        session.enforcement.forget();
        copy.reactions = notice.texts("reactions");
        copy.isBehind = false;
        if (kind == TableStatus.Reload.AUTOMATIC && isReload && copy.phase == CopyPhase.DIVERGED) {
            return;
        }
        copy.loads++;
        copy.loadKind = kind;
        copy.loadTime = time;
        copy.mayRemove = !destinations.picksChanges;
        copy.warning = "";
        copy.isFirstLoad = isReload ? copy.isFirstLoad : copy.tables.isEmpty();
        copy.enter(isReload ? CopyPhase.STAGED : CopyPhase.LOADING, "");
    }

    /** {@code blank} is a row of nulls in the table that the source's rows go to, if that is known without a row. */
    private void finish(Copy copy, @Nullable TableRow blank, TableRow described, String time) throws SQLException {
        if (copy.phase != CopyPhase.LOADING && copy.phase != CopyPhase.STAGED) {
            return;
        }
        if (blank != null && !blank.fields().isEmpty()) {
            prepareWithoutRows(copy, blank, time);
        }
        for (TableName table : copy.phase == CopyPhase.STAGED ? List.copyOf(copy.tables) : List.<TableName>of()) {
            if (!copy.staged.containsKey(table)
                    && session.tables.look(table).exists()
                    && !destinations.mayLoad(copy, table)) {
                break;
            }
        }
        if (copy.phase == CopyPhase.DIVERGED) {
            return;
        }
        for (TableName table : copy.phase == CopyPhase.STAGED ? List.copyOf(copy.tables) : List.<TableName>of()) {
            swap(copy, described.in(table), time);
        }
        copy.staged.clear();
        copy.fits(described);
        copy.isFirstLoad = false;
        copy.enter(CopyPhase.STREAMING, copy.isBehind ? copy.reason : "");
    }

    /** An empty table is made and reshaped like any other. With stages its columns are not known, so it is only noted. */
    private void prepareWithoutRows(Copy copy, TableRow blank, String time) throws SQLException {
        TargetTable table = session.tables.get(blank.table());
        if (table.exists()) {
            destinations.claim(copy, table, blank);
        }
        if (destinations.passage != Target.Replica.Passage.MAPPED && session.config.drifts()) {
            TableName to = destinations.of(copy, blank, false);
            if (to != null) {
                session.tables.fit(session.planner.shaped(
                        blank.in(to), session.keepsHistory() && to.equals(blank.table()), time, ""));
            }
        }
    }

    /** A table that other source tables share loses rows only if all of them are loaded together, on the operator's word. */
    private void swap(Copy copy, TableRow described, String time) throws SQLException {
        TableName table = described.table();
        Copy.Staged staged = copy.staged.get(table);
        if (!session.tables.get(table).exists()
                || (staged != null && staged.staging().equals(table))) {
            return;
        }
        List<Copy> others = destinations.sharers(copy, table);
        boolean areAllLoaded = others.stream()
                .allMatch(other -> other.target.equals(copy.target)
                        && (other.phase == CopyPhase.DROPPED
                                || (other.phase == CopyPhase.STAGED
                                        && other.loadKind != TableStatus.Reload.AUTOMATIC)));
        boolean keepsRows = !copy.mayRemove || (copy.loadKind == TableStatus.Reload.REPAIR && copy.keepsDeleted);
        boolean replaces = areAllLoaded && !keepsRows && !emptied.contains(table);
        session.touched.add(table);
        if (staged == null && replaces) {
            session.enforcement.set(session.enforcement.isQuiet(copy, table));
            RowWrite removal = session.planner.remove(described, true, session.keepsHistory(), time);
            if (!session.batch.tryOne(requireNonNull(removal.quick()))) {
                throw new RecordFault(
                        "JDBC_14",
                        "The table " + table + " cannot be emptied, as its source is. Check its foreign keys.");
            }
        } else if (staged != null) {
            new Swap(session, staging, copy, staged).run(replaces, emptied.contains(table), time);
        }
        if (replaces && !others.isEmpty()) {
            emptied.add(table);
        } else if (!replaces && !keepsRows && !emptied.contains(table)) {
            String warning = table + " also has rows from " + others.get(0).origin + ", so the load of " + copy.origin
                    + " removed none. To remove rows that the source no longer has, reload all those tables in one command.";
            if (others.stream().allMatch(other -> other.target.equals(copy.target))) {
                copy.warning = warning;
            } else { // No command reloads for two targets at once, so the mark could never be cleared.
                session.context.warn(warning);
            }
        }
    }
}
