package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.kit.table.ChangeMode;
import io.headrace.kit.table.Vendor;
import java.util.Map;
import java.util.Set;

/** Says which table a record would change, and how. It makes those checks of {@link Planner} that no table's shape can alter. */
final class DryPlanner {
    private final JdbcType.Config config;
    private final TableRowReader rows;

    DryPlanner(JdbcType.Config config) {
        this.config = config;
        this.rows = new TableRowReader(config.naming(), config.database().vendor(), config.mode().suffix);
    }

    Map<String, Object> describe(FlowRecord record) {
        TableRow row = rows.read(record);
        String given = rows.attribute(record, Operation.ATTRIBUTE).strip();
        boolean appends = config.mode() == ChangeMode.APPEND;
        String operation =
                appends ? "insert" : Planner.requireKnown(given.isEmpty() ? Planner.defaultCode(config) : given);
        boolean writes = !operation.equals("truncate") && !operation.equals("delete");
        if (writes && config.drifts()) {
            Vendor vendor = config.database().vendor();
            Set<String> names = Drift.noNames(vendor);
            row.fields().keySet().stream()
                    .filter(field -> row.type(field) != null)
                    .forEach(field -> Drift.requireNew(field, names, vendor));
        }
        if (writes && config.mode() == ChangeMode.APPLY && row.fields().isEmpty()) {
            throw RowWrites.lacksFields(row.table());
        }
        if (!appends && !operation.equals("truncate")) {
            checkKeys(record, row, config.mode() == ChangeMode.APPLY && !operation.equals("insert"));
        }
        return Documents.object("table", row.table().toString(), "operation", operation);
    }

    /** Without {@code keys} in the config, the table's own key decides which fields are needed. */
    private void checkKeys(FlowRecord record, TableRow row, boolean findsRow) {
        for (String key : config.keys().isEmpty() ? row.keys() : config.keys()) {
            String field = RowWrites.fieldFor(key, row.fields());
            Planner.requireUnmasked(record, field);
            if (findsRow
                    && !config.keys().isEmpty()
                    && row.fields().getOrDefault(field, Datum.ofText(null)).text() == null) {
                throw RowWrites.lacksKey(key, row.table());
            }
        }
    }
}
