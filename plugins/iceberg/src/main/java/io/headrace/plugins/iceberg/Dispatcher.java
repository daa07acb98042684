package io.headrace.plugins.iceberg;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.kit.table.CopyPhase;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.iceberg.rows.Moment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Takes a flow's records to their tables, and stops the copy of a source table whose change fails. For one thread at a time. */
final class Dispatcher {
    /** A row as the stages gave it before the change in hand. */
    private record Former(TableName table, Layout layout, String piece, Fields row, Moment when, boolean isCertain) {}

    final InputChange input;

    private final LakeSession session;
    private final LakeTables tables;
    private final Addressing addressing;
    private final RowReader reader;
    private final RowChanges changes;
    private final Notices notices;
    private final List<Former> formers = new ArrayList<>();

    Dispatcher(LakeSession session, LakeTables tables) {
        this.session = session;
        this.tables = tables;
        this.addressing = new Addressing(session.config);
        this.input = new InputChange(addressing, session.context);
        this.reader = new RowReader(session);
        this.changes = new RowChanges(reader, addressing);
        this.notices = new Notices(session, tables, addressing, reader);
    }

    void write(FlowRecord record) throws IOException {
        Addressing.Action action = addressing.actionOf(record);
        TableAttributesReader.Said said = addressing.read(record, input.isAsCaptured());
        TableName name = addressing.tableOf(record, said);
        Moment moment = reader.headers.momentOf(record);
        Former former = takeFormer(name, record.piece());
        if (action == Addressing.Action.TRUNCATE) {
            truncate(name, moment);
            return;
        }
        Layout layout = said.layout();
        boolean mayBeMapped = input.origin == null || input.passage == Target.Replica.Passage.MAPPED;
        LakeTable table = tables.find(name);
        if (table == null && action != Addressing.Action.DELETE) {
            table = create(name, reader.schemaFor(record, layout, mayBeMapped));
        }
        if (table == null || !takes(table, record.position())) {
            return;
        }
        long bytes = table.pendingBytes();
        Moment when = input.isOfLoad && table.state.isStaged()
                ? new Moment(record.position(), table.state.loadMicros)
                : moment;
        Fields old = former == null ? null : former.row;
        try {
            if (action == Addressing.Action.DELETE) {
                changes.delete(table, record, layout, old != null || input.isCaptured(), when);
            } else {
                changes.put(table, record, layout, mayBeMapped, action == Addressing.Action.UPDATE, old, when);
            }
        } catch (RecordFault fault) {
            fail(table, record.position(), fault, !mayBeMapped && reader.isBehind(table, layout));
            return;
        }
        if (input.operation == Operation.DELETE && action != Addressing.Action.DELETE) {
            copyIn(table).keepsRows = true;
        }
        table.mayLackValues |= input.mayLackValues;
        table.noteChange(record.position());
        tables.onGrowth(table.pendingBytes() - bytes);
    }

    void onFormer(FlowRecord former, Target.Replica.Match match) throws IOException {
        if (input.origin == null) {
            return;
        }
        TableName name = addressing.tableOf(former);
        if (match == Target.Replica.Match.UNKNOWN) {
            LakeTable table = tables.find(name);
            if (table != null && takes(table, former.position())) {
                new Copies(session, table)
                        .enter(
                                copyIn(table),
                                CopyPhase.DIVERGED,
                                "a condition of the flow reads a large column that an update did not send."
                                        + " Give the source table REPLICA IDENTITY FULL, and run "
                                        + Notice.reloadCommand(
                                                copyIn(table).origin.table()) + ".");
            }
        } else if (input.operation != Operation.DELETE || addressing.actionOf(former) == Addressing.Action.DELETE) {
            Fields row = new Fields();
            row.load().append(former.fields().json());
            row.notes().putAll(former.fields().notesBelow(FieldPath.ROOT, FieldPath.ROOT));
            formers.add(new Former(
                    name,
                    addressing.layoutOf(former),
                    former.piece(),
                    row,
                    reader.headers.momentOf(former),
                    match == Target.Replica.Match.PASSED));
        }
        // The rows that a stage makes of one cannot be paired with those that it made before.
        if (match == Target.Replica.Match.PASSED && !former.piece().isEmpty()) {
            removeFormers();
        }
    }

    void onNotice(FlowRecord notice, @Nullable FlowRecord probe, Target.Replica.Passage passage, boolean picksChanges)
            throws IOException {
        removeFormers();
        notices.take(notice, probe, passage, picksChanges);
    }

    boolean hasFormers() {
        return !formers.isEmpty();
    }

    /** Removes the former rows whose place no write has taken. One that may never have been in the table goes only by its source's key. */
    void removeFormers() throws IOException {
        while (!formers.isEmpty()) {
            Former former = formers.remove(0);
            LakeTable table = tables.find(former.table);
            if (input.operation == Operation.TRUNCATE) {
                truncate(former.table, former.when);
            } else if (table != null
                    && (former.isCertain || session.config.keys().isEmpty())
                    && takes(table, former.when.position())) {
                try {
                    changes.remove(table, former.row, former.layout, former.when);
                    table.noteChange(former.when.position());
                } catch (RecordFault fault) {
                    fail(table, former.when.position(), fault, false);
                }
            }
        }
    }

    private @Nullable Former takeFormer(TableName table, String piece) {
        for (int i = 0; i < formers.size(); i++) {
            if (formers.get(i).table.equals(table) && formers.get(i).piece.equals(piece)) {
                return formers.remove(i);
            }
        }
        return null;
    }

    /** A captured table that is created for a change, although it has been written before, has been dropped meanwhile. */
    private LakeTable create(TableName name, Schema schema) throws IOException {
        Origin origin = input.origin;
        boolean wasDropped = origin != null
                && !input.isOfLoad
                && tables.registry.has(name, origin)
                && session.context.isCapturing(origin.source());
        LakeTable table = tables.create(name, schema);
        if (wasDropped) {
            table.begin();
            new Copies(session, table)
                    .reload(
                            tables.claim(table, requireNonNull(origin), false),
                            "its copy " + name + " has been dropped");
        }
        return table;
    }

    /** Whether a table takes the input's change. If so, its transaction is open. */
    private boolean takes(LakeTable table, long position) throws IOException {
        Origin origin = input.origin;
        CopyState copy = origin == null ? null : table.state.copies.get(origin);
        if (table.hasPassed(position)
                || (copy != null
                        && (!copy.phase.takesChanges() || (input.isOfLoad && copy.phase == CopyPhase.DIVERGED)))) {
            return false;
        }
        table.begin();
        if (origin == null) {
            table.state.hasOtherRows = true;
            return true;
        }
        copy = copy != null ? copy : tables.claim(table, origin, input.isOfLoad);
        copy.phase = copy.phase == CopyPhase.DROPPED ? CopyPhase.STREAMING : copy.phase;
        for (TableRegistry.Stop stop : tables.registry.stops) {
            if (stop.covers(table.name, origin, session.generation, position)) {
                new Copies(session, table).stop(copy, stop.fromSeq(), stop.reason());
                return false;
            }
        }
        return true;
    }

    /** Empties every table that the source table's rows go to, unless one has other rows too. The notices say all that a load's truncate does. */
    private void truncate(TableName name, Moment when) throws IOException {
        Origin origin = input.origin;
        List<LakeTable> emptied = input.isOfLoad
                ? List.of()
                : origin != null && addressing.isByRow
                        ? tables.of(origin)
                        : Stream.ofNullable(tables.find(name)).toList();
        for (LakeTable table : emptied) {
            if (!takes(table, when.position())) {
                continue;
            }
            if (origin != null && new Copies(session, table).isShared(copyIn(table))) {
                new Copies(session, table).diverge(copyIn(table), "it was truncated");
            } else {
                table.stored().clear(when);
                table.renewIndex();
                table.pending().hasRemovedRow = true;
                table.noteChange(when.position());
            }
        }
    }

    /** Stops the input's copy, or fails a record that belongs to none. A copy whose column has the wrong type needs only a load. */
    private void fail(LakeTable table, long position, RecordFault fault, boolean hasWrongType) throws IOException {
        Origin origin = input.origin;
        if (origin == null) {
            throw fault;
        }
        Copies copies = new Copies(session, table);
        if (hasWrongType && !table.state.isStaged() && session.context.isCapturing(origin.source())) {
            copies.reload(copyIn(table), "a column has another type at the source");
        }
        String reason = "sequence " + position + " fails: " + fault.code() + " - " + fault.getMessage();
        if (table.changedSeq >= input.transactionSeq && !table.state.isStaged()) {
            tables.registry.add(new TableRegistry.Stop(
                    table.name, origin, session.generation, input.transactionSeq, position, reason));
            throw Outage.restartAfter(() -> {});
        }
        copies.stop(copyIn(table), input.transactionSeq, reason);
    }

    private CopyState copyIn(LakeTable table) {
        return requireNonNull(table.state.copies.get(input.origin));
    }
}
