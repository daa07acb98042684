package io.headrace.plugins.jdbc.capture;

import io.headrace.engine.record.Operation;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.TableName;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Reads tables as they are now, for a comparison or a cutover. Each table has a short snapshot of its own. */
final class TableScan {
    private final ChangeLog log;
    private final LoadJob.Snapshots snapshots;
    private final PollingType.Capturing.RowSink sink;

    TableScan(ChangeLog log, LoadJob.Snapshots snapshots, PollingType.Capturing.RowSink sink) {
        this.log = log;
        this.snapshots = snapshots;
        this.sink = sink;
    }

    /** {@code isPartial} says that the source loads no rows, so that a copy may rightly lack some. */
    void rows(List<TableName> names, boolean isPartial) throws SQLException, IOException {
        for (TableName name : names) {
            try (Snapshot now = snapshots.open(List.of(name))) {
                Snapshot.Described found = now.describe(name);
                if (found != null) {
                    CapturedTable table = found.table();
                    announce(table, Map.of("isPartial", isPartial));
                    Snapshot.Rows rows = now.read(found, List.of());
                    for (Image row = rows.next(); row != null; row = rows.next()) {
                        sink.accept(table.attributes, log.write(table, Operation.LOAD, row, null));
                    }
                }
            }
        }
    }

    /** The sequences that fill no column come last, under a table with no name. */
    void sequences(List<TableName> names) throws SQLException, IOException {
        try (Snapshot now = snapshots.open(names)) {
            for (TableName name : names) {
                Snapshot.Described found = now.describe(name);
                if (found != null) {
                    announce(found.table(), Map.of("sequences", now.sequences(name)));
                }
            }
            Set<String> schemas = names.stream().map(TableName::schema).collect(Collectors.toCollection(TreeSet::new));
            announce(
                    new CapturedTable(new TableName("", ""), List.of(), Map.of()),
                    Map.of("sequences", now.freeSequences(schemas)));
        }
    }

    private void announce(CapturedTable table, Map<String, Object> fields) throws IOException {
        sink.accept(table.attributes, log.item(table, Notice.READY, fields));
    }
}
