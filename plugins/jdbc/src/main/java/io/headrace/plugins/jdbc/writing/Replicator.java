package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.kit.table.CopyPhase;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.TableName;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a flow's records to their tables, and keeps each copy of a source table equal to it or says why not. For one thread. */
final class Replicator {
    /** A row as the stages gave it before the change in hand. */
    private record Former(
            long position, String part, String piece, TableRow row, Target.Replica.Match match, String time) {}

    private static final String NEEDS_OLD_ROWS = "Give the source table REPLICA IDENTITY FULL, and run ";

    private final TargetSession session;
    private final Copies copies;
    private final ChangeInput input;
    private final StagingTables staging;
    private final Destinations destinations;
    private final NoticeHandler notices;
    private final Planner planner;
    private final boolean isNamedByConfig;
    private final List<Former> formers = new ArrayList<>();

    /** Copies into which a row came without some of its columns. */
    private final Set<Copy> partial = new LinkedHashSet<>();

    Replicator(TargetSession session) throws SQLException {
        this.session = session;
        this.planner = session.planner;
        this.copies = new Copies(session.sql, session.id);
        this.input = new ChangeInput(copies, planner.rows, session.context);
        this.staging = new StagingTables(session);
        this.destinations = new Destinations(session, copies, staging);
        this.notices = new NoticeHandler(session, copies, staging, destinations);
        this.isNamedByConfig = session.config.naming().table() != null
                || session.config.naming().schema() != null;
    }

    void onInput(FlowRecord received, Target.Replica.Passage passage) throws SQLException {
        removeFormers();
        destinations.passage = passage;
        try {
            input.read(received);
        } catch (RecordFault reportedByTheWrite) {
            input.clear();
        }
    }

    void onFormer(FlowRecord former, Target.Replica.Match match) throws SQLException {
        Copy copy = input.copy;
        if (copy == null || !takesInput(copy)) {
            return;
        }
        if (match == Target.Replica.Match.UNKNOWN) {
            copies.use(copy).warning = "a condition of the flow reads a large column that an update did not send. "
                    + NEEDS_OLD_ROWS + Notice.reloadCommand(copy.origin) + ".";
        } else if (input.operation != Operation.DELETE || planner.code(former).equals(Operation.DELETE.code())) {
            formers.add(new Former(
                    former.position(),
                    former.part(),
                    former.piece(),
                    planner.rows.read(former),
                    match,
                    planner.timeOf(former)));
        }
        // The rows that a stage makes of one cannot be paired with those that it made before.
        if (match == Target.Replica.Match.PASSED && !former.piece().isEmpty()) {
            removeFormers();
        }
    }

    void write(FlowRecord record) throws SQLException, IOException {
        Copy copy = input.copy;
        if (copy == null) {
            session.bulk.sendAll();
            session.enforcement.set(false);
            Optional<RowWrite> step = Optional.ofNullable(planner.plan(record));
            if (step.isPresent()) {
                session.batch.add(StatementBatch.Origin.of(record), step.get());
            }
        } else if (takesInput(copy) && !writeInBulk(record)) {
            try {
                writeChange(copies.use(copy), record);
            } catch (RecordFault fault) {
                formers.clear();
                setAsideOrThrow(copy, fault);
            }
        }
    }

    void onNotice(FlowRecord notice, @Nullable FlowRecord probe, Target.Replica.Passage passage, boolean picksChanges)
            throws SQLException, IOException {
        removeFormers();
        session.send();
        destinations.passage = passage;
        destinations.picksChanges = picksChanges;
        input.clear();
        Copy copy = input.copyOf(notice);
        if (copy != null) {
            try {
                notices.take(copy, notice, probe);
            } catch (RecordFault fault) {
                copy.enter(
                        CopyPhase.STOPPED, fault.getMessage()); // This is stored only if onError lets the flow go on.
                setAsideOrThrow(copy, fault);
            }
            session.tables.outdate();
        }
    }

    List<Target.Refusal> flush() throws SQLException {
        removeFormers();
        session.batch.send();
        return session.batch.takeRefusals();
    }

    /** Sends what is left, and adds the copies' entries to the transaction. Returns whether any has changed. */
    boolean beforeCommit() throws SQLException, IOException {
        session.send();
        for (Copy copy : partial) {
            destinations.reload(
                    copies.use(copy),
                    "a row came into the flow's selection without a large column that its update did not send");
        }
        partial.clear();
        session.sql.begin();
        return copies.write();
    }

    /** Also to be called at the start, for what the last run left undone. */
    void afterCommit(boolean reports) throws SQLException {
        session.bulk.onCommit();
        session.touched.clear();
        copies.forgetOthers();
        if (notices.afterCommit()) {
            copies.write();
        }
        if (reports) {
            session.context.report(copies.all().stream()
                    .filter(copy -> copy.stored != null)
                    .map(Copy::status)
                    .toList());
        }
    }

    Target.Replica.Comparison compare(Set<String> ignoredColumns) throws SQLException, IOException {
        return new CopyComparison(session, input, destinations, ignoredColumns);
    }

    List<String> carrySequences(FlowRecord notice) throws SQLException, IOException {
        Copy copy = input.copyOf(notice);
        return new Sequences(session)
                .carry(
                        copy == null ? null : copy.tables,
                        Notice.fieldsOf(notice).objects("sequences"));
    }

    private boolean takesInput(Copy copy) {
        return (copy.takesChanges() || isBestEffort(copy)) && !(input.isOfLoad && copy.phase == CopyPhase.DIVERGED);
    }

    /** A history keeps what versions it can until the load that it waits for. Those that no longer fit are lost. */
    private boolean isBestEffort(Copy copy) {
        return copy.phase == CopyPhase.SUSPENDED && session.keepsHistory();
    }

    private boolean writeInBulk(FlowRecord record) throws SQLException {
        ChangeInput.Layout layout = input.layout;
        BulkTable table = layout == null ? null : layout.bulk;
        return layout != null
                && table != null
                && layout.version == session.tables.version()
                && input.operation != Operation.TRUNCATE
                && (input.operation != Operation.UPDATE || !ChangeInput.mayMoveKey(layout, record.ownHeaders()))
                && (!isNamedByConfig || planner.rows.name(record).equals(layout.bulkFor))
                && formers.isEmpty()
                && session.bulk.add(table, input.operation, record);
    }

    private void writeChange(Copy copy, FlowRecord record) throws SQLException, IOException {
        session.bulk.pause();
        TableRow row = planner.rows.read(record);
        String code = planner.code(record);
        boolean truncates = code.equals(Operation.TRUNCATE.code());
        copy.keepsDeleted |= input.operation == Operation.DELETE && !code.equals(Operation.DELETE.code());
        copy.phase = copy.phase == CopyPhase.DROPPED ? CopyPhase.STREAMING : copy.phase;
        Former former = formers.stream()
                .filter(each ->
                        each.piece.equals(record.piece()) && each.row.table().equals(row.table()))
                .findFirst()
                .orElse(null);
        formers.remove(former);
        TargetTable table = session.tables.get(row.table());
        if (input.layout != null
                && copy.phase == CopyPhase.STREAMING
                && !table.exists()
                && copy.tables.contains(table.name)) {
            destinations.reload(copy, "its copy " + table.name + " has been dropped");
        }
        TableName to = destinations.of(copy, row, truncates || code.equals(Operation.DELETE.code()));
        if (truncates && (session.namesByRow() || table.exists())) {
            truncate(
                    copy,
                    new Former(
                            record.position(),
                            record.part(),
                            record.piece(),
                            row,
                            Target.Replica.Match.PASSED,
                            planner.timeOf(record)));
        } else if (to != null) {
            boolean isReal = copy.tables.contains(to) || to.equals(row.table());
            boolean isNew = copy.phase == CopyPhase.STAGED || (copy.phase == CopyPhase.LOADING && copy.isFirstLoad);
            prepare(copy, to);
            Planner.Known known = new Planner.Known(
                    former != null
                            ? former.row
                            : input.layout != null && input.operation == Operation.DELETE ? row : null,
                    session.keepsHistory() && isReal,
                    isNew && input.isOfLoad ? copy.loadTime : null,
                    destinations.passage == Target.Replica.Passage.WHOLE || input.layout == null
                            ? () -> {}
                            : () -> partial.add(copy));
            RowWrite step = planner.plan(record, row.in(to), known);
            if (step != null) {
                add(copy, record.position(), record.part(), row, to, step);
                offerBulk(copy, row, session.tables.get(to), isNew, known.keepsHistory());
            }
        }
    }

    /** Has later records with the same attributes go in bulk, if the table allows it. */
    private void offerBulk(Copy copy, TableRow row, TargetTable table, boolean isNew, boolean keepsHistory)
            throws SQLException {
        ChangeInput.Layout layout = input.layout;
        if (layout == null
                || layout.version == session.tables.version()
                || !row.fields().keySet().equals(row.declared().keySet())) {
            return;
        }
        boolean isAllowed = destinations.passage != Target.Replica.Passage.MAPPED
                && !keepsHistory
                && !row.mayRepeatKey()
                && session.enforcement.isQuiet(copy, table.name);
        layout.bulk = isAllowed
                ? BulkTable.of(
                        table, row, planner.keys(table, row, false), isNew, !session.enforcement.isPlain(table.name))
                : null;
        layout.bulkFor = row.table();
        layout.version = session.tables.version();
    }

    /** A truncate empties every table that the source table's rows go to, unless one has other tables' rows too. */
    private void truncate(Copy copy, Former truncate) throws SQLException {
        if (input.isOfLoad && copy.phase == CopyPhase.STAGED) {
            copy.mayRemove = true;
            return;
        }
        TableName named = session.tables.get(truncate.row.table()).name;
        for (TableName table : List.copyOf(copy.tables)) {
            TableName to = destinations.current(copy, table);
            if (to == null
                    || !(session.namesByRow() || table.equals(named))
                    || !session.tables.get(to).exists()) {
                continue;
            }
            List<Copy> others = input.layout == null || input.isOfLoad || !to.equals(table)
                    ? List.of()
                    : destinations.sharers(copy, table);
            if (others.isEmpty()) {
                prepare(copy, to);
                add(
                        copy,
                        truncate.position,
                        truncate.part,
                        truncate.row.with(Map.of()),
                        to,
                        planner.remove(
                                truncate.row.in(to), true, session.keepsHistory() && to.equals(table), truncate.time));
            } else {
                destinations.diverge(
                        copy, "it was truncated", "the rows that " + table + " has from " + others.get(0).origin);
            }
        }
    }

    /** Removes the former rows whose place no write has taken. One that may never have been in the copy goes only by its source's key. */
    private void removeFormers() throws SQLException {
        Copy copy = input.copy;
        while (copy != null && !formers.isEmpty()) {
            Former former = formers.remove(0);
            session.bulk.pause();
            TargetTable table = session.tables.get(former.row.table());
            if (table.exists() && !isNamedByConfig) {
                copies.use(copy).tables.add(table.name);
            }
            if (input.operation == Operation.TRUNCATE) {
                truncate(copies.use(copy), former);
                continue;
            }
            TableName to = copy.tables.contains(table.name) ? destinations.current(copy, table.name) : null;
            boolean keepsHistory = session.keepsHistory() && table.name.equals(to);
            List<String> keys = planner.keys(table, former.row, keepsHistory);
            if (to != null
                    && table.exists()
                    && (former.match == Target.Replica.Match.PASSED
                            || session.config.keys().isEmpty()
                            || keys.containsAll(former.row.keys()))) {
                boolean isShared = copies.sharing(copy, table.name).stream()
                        .anyMatch(other -> other.source.equals(copy.source) && other.origin.equals(copy.origin));
                if (isShared && former.match != Target.Replica.Match.PASSED) {
                    copies.use(copy).warning =
                            "another flow writes other rows of it to the same table, so a row that leaves this flow's selection can be removed only by its old values. "
                                    + NEEDS_OLD_ROWS + Notice.reloadCommand(copy.origin) + ".";
                    continue;
                }
                // The other flow may have written the row's new values already, and those must stay.
                TableRow row = new TableRow(
                        to,
                        former.row.fields(),
                        former.row.declared(),
                        former.row.keys(),
                        isShared || former.row.mayRepeatKey());
                try {
                    prepare(copy, to);
                    add(
                            copy,
                            former.position,
                            former.part,
                            former.row,
                            to,
                            planner.remove(row, false, keepsHistory, former.time));
                } catch (RecordFault fault) {
                    copies.use(copy).warning =
                            "a row that left the flow's selection could not be removed: " + fault.getMessage();
                }
            }
        }
    }

    /** Sends what must precede a write to this table, and sets the session for it. */
    private void prepare(Copy copy, TableName to) throws SQLException {
        TableName table = session.tables.get(to).name;
        boolean isQuiet = input.layout != null && session.enforcement.isQuiet(copy, table);
        if (isQuiet) {
            session.bulk.send(table);
        } else {
            session.bulk.sendAll();
        }
        if (!isQuiet || !session.enforcement.isPlain(table)) {
            session.enforcement.set(isQuiet);
        }
        session.touched.add(table);
    }

    private void add(Copy copy, long position, String part, TableRow row, TableName to, RowWrite step)
            throws SQLException {
        TableName table = session.tables.get(to).name;
        boolean isQuiet = input.layout != null && session.enforcement.isQuiet(copy, table);
        Supplier<String> place =
                () -> (row.keys().isEmpty() || row.fields().isEmpty() ? "a change" : row.describe(row.keys())) + " of "
                        + copy.origin;
        session.batch.add(
                new StatementBatch.Origin(
                        position, part, place, isQuiet ? table : null, fault -> setAside(copy, fault)),
                step);
    }

    private void setAsideOrThrow(Copy copy, RecordFault fault) {
        String message = fault.getMessage();
        for (Copy.Staged staged : copy.staged.values()) {
            message = message.replace(staged.staging().table(), staged.table().table());
        }
        RecordFault named = message.equals(fault.getMessage()) ? fault : new RecordFault(fault.code(), message);
        if (!setAside(copy, named)) {
            throw named;
        }
    }

    private boolean setAside(Copy copy, RecordFault fault) {
        // A table that is waiting for a load may no longer fit its changes, and the load makes up for them.
        if (copy.isBehind && copy.phase != CopyPhase.STOPPED) {
            copies.use(copy).phase = CopyPhase.SUSPENDED;
        }
        if (copy.phase == CopyPhase.SUSPENDED) {
            return true;
        }
        if (session.config.setAside() && (copy.phase != CopyPhase.STOPPED || copy.reason.equals(fault.getMessage()))) {
            copies.use(copy)
                    .enter(
                            CopyPhase.STOPPED,
                            fault.code() + " - " + fault.getMessage() + " Then run " + Notice.reloadCommand(copy.origin)
                                    + ".");
        }
        return session.config.setAside();
    }
}
