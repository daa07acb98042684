package io.headrace.plugins.stages.lookup;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.TypedJson;
import io.headrace.kit.lookup.LookupTable;
import io.headrace.plugins.stages.KeyText;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Sets a field of each record to the row that a table has for it. */
final class LookupStage implements Stage.Stateful {
    private final Lookup.Config config;
    private final Route route;
    private final @Nullable LookupTable given;
    private final Value nothing = new Value();
    private LookupTable table = record -> null;
    private LongAdder misses = new LongAdder();

    /** The last row's notes, and the same as they are at the row's place in a record. */
    private String notes = "";

    private Map<String, Map<String, String>> placedNotes = Map.of();

    /** {@code given} is a test's table, which takes the place of the config's. */
    LookupStage(Lookup.Config config, Route route, @Nullable LookupTable given) {
        this.given = given;
        this.config = config;
        this.route = route;
    }

    @Override
    public void open(StageContext context) {
        table = given != null
                ? given
                : config.stream() != null
                        ? new SideTable(config, context.state(), route)
                        : config.file() != null
                                ? FileRows.table(config, context.clock())
                                : config.backend().open(config.key(), context.clock());
        misses = context.counter("headrace_lookup_misses_total", "Records for which a lookup had no row.");
    }

    @Override
    public void onRecord(FlowRecord record, Output out) {
        TypedJson row = table.find(record);
        if (row != null) {
            place(row, record.fields());
            out.emit(record);
            return;
        }
        misses.increment();
        switch (config.onMissing()) {
            case PASS -> {
                record.fields().set(config.into(), nothing);
                out.emit(record);
            }
            case DROP -> {}
            case ERROR -> {
                String key = new KeyText(config.key()).shown(record);
                String shown = key == null ? "null" : Names.quote(key);
                throw new RecordFault(
                        "LOOKUP_MISSING",
                        "There is no row with the key " + shown + ". Redrive the record once the row exists.");
            }
        }
    }

    @Override
    public void onSideRecord(FlowRecord record) {
        if (table instanceof SideTable side) {
            side.apply(record);
        }
    }

    @Override
    public void close() {
        table.close();
    }

    private void place(TypedJson row, Fields fields) {
        if (!row.notes().equals(notes)) {
            notes = row.notes();
            placedNotes = row.loadInto(new Fields()).notesBelow(FieldPath.ROOT, config.into());
        }
        fields.setJson(config.into(), row.json());
        fields.dropType(config.into());
        if (!notes.isEmpty()) {
            placedNotes.forEach((path, named) -> fields.notes().put(path, new LinkedHashMap<>(named)));
        }
    }
}
