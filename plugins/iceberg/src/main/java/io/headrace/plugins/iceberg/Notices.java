package io.headrace.plugins.iceberg;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.table.CopyPhase;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.iceberg.rows.Moment;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes a source's notices on to the tables that its table's rows go to. For one thread at a time. */
final class Notices {
    private static final AttributeName TYPE = new AttributeName("sdc.event.type");

    private final LakeSession session;
    private final LakeTables tables;
    private final Addressing addressing;
    private final RowReader reader;

    Notices(LakeSession session, LakeTables tables, Addressing addressing, RowReader reader) {
        this.session = session;
        this.tables = tables;
        this.addressing = addressing;
        this.reader = reader;
    }

    void take(FlowRecord notice, @Nullable FlowRecord probe, Target.Replica.Passage passage, boolean picksChanges)
            throws IOException {
        Origin origin = addressing.originOf(notice);
        Notice kind = Notice.of(addressing.attribute(notice, TYPE)).orElse(null);
        if (origin == null || kind == null) {
            return;
        }
        Set<LakeTable> concerned = new LinkedHashSet<>(tables.of(origin));
        if (probe != null && !addressing.isByRow) {
            TableName name = addressing.tableOf(probe);
            LakeTable named = tables.find(name);
            Layout layout = addressing.layoutOf(notice);
            // With stages, a table's columns are known only from its first row.
            if (named == null
                    && kind == Notice.READY
                    && passage != Target.Replica.Passage.MAPPED
                    && !layout.types().isEmpty()) {
                named = tables.create(name, reader.schemaFor(null, layout, false));
            }
            Optional.ofNullable(named).ifPresent(concerned::add);
        }
        boolean passesDeletes = probe != null && addressing.actionOf(probe) == Addressing.Action.DELETE;
        for (LakeTable table : concerned) {
            if (!table.hasPassed(notice.position())) {
                table.begin();
                CopyState copy = tables.claim(table, origin, false);
                copy.keepsRows = !passesDeletes || picksChanges || (copy.keepsRows && !startsOver(kind, notice));
                try {
                    take(table, copy, kind, notice, passage, picksChanges, passesDeletes);
                } catch (RecordFault fault) {
                    new Copies(session, table).stop(copy, notice.position(), fault.code() + " - " + fault.getMessage());
                }
            }
        }
    }

    private static boolean startsOver(Notice kind, FlowRecord notice) throws IOException {
        return kind == Notice.STARTED && Notice.fieldsOf(notice).text("kind").equals(TableStatus.Reload.REPLACE.name());
    }

    private void take(
            LakeTable table,
            CopyState copy,
            Notice kind,
            FlowRecord notice,
            Target.Replica.Passage passage,
            boolean picksChanges,
            boolean passesDeletes)
            throws IOException {
        StoredDocument fields = Notice.fieldsOf(notice);
        Layout layout = addressing.layoutOf(notice);
        Moment when = reader.headers.momentOf(notice);
        Copies copies = new Copies(session, table);
        boolean isMapped = passage == Target.Replica.Passage.MAPPED;
        boolean isPlain = !isMapped && !copies.isShared(copy);
        if (kind == Notice.STARTED) {
            copies.start(copy, fields, !layout.keys().isEmpty(), picksChanges, when);
        } else if (kind == Notice.READY && (copy.phase == CopyPhase.LOADING || copy.phase == CopyPhase.STAGED)) {
            if (!isMapped) {
                reader.fit(table, null, layout, false);
            }
            copies.finish(copy);
        } else if (kind == Notice.STALE && fields.flag("reloads")) {
            copies.suspend(copy, fields.text("cause"));
        } else if (kind == Notice.DDL && fields.has("dropped")) {
            copies.enter(copy, CopyPhase.DROPPED, "");
        } else if (kind == Notice.DDL
                && fields.has("exact")
                && copy.phase.takesChanges()
                && !new SourceChanges(table, reader).alterColumns(fields, layout, isPlain)) {
            copies.reload(copy, "the copy cannot make the source's change of columns by itself");
        } else if (kind == Notice.CASCADE
                && copy.phase.takesChanges()
                && !copy.awaitsLoad
                && (isMapped || passesDeletes || !fields.flag("deletes"))) {
            // An update could move a row into the flow's selection, or out of it.
            boolean isExact = isPlain && (fields.flag("deletes") || passage == Target.Replica.Passage.WHOLE);
            table.changedSeq = notice.position();
            if (!isExact || !new SourceChanges(table, reader).cascade(fields, when)) {
                copies.reload(copy, "a foreign key's cascade, which the log leaves out, may have changed its rows");
            }
        }
    }
}
