package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Value;
import io.headrace.kit.table.SqlType;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The header columns that a change table has before its table's own. */
final class ChangeColumns {
    private static final int MAX_REMEMBERED = 1024;
    private static final AttributeName SEQ = new AttributeName(ChangeHeader.Q_H_CHANGE_SEQ.name());
    private static final AttributeName POSITION = new AttributeName(ChangeHeader.Q_H_STREAM_POSITION.name());
    private static final AttributeName TRANSACTION = new AttributeName(ChangeHeader.Q_H_TRANSACTION_ID.name());
    private static final AttributeName TIME = new AttributeName(ChangeHeader.Q_H_TIMESTAMP.name());

    private final IdentityHashMap<Map<String, SqlType>, Map<String, SqlType>> declared = new IdentityHashMap<>();
    private final Value scratch = new Value();
    private final String prefix;

    ChangeColumns(String prefix) {
        this.prefix = prefix;
    }

    /** The row of the change table. It has only the header columns that {@code isWanted} accepts. */
    TableRow add(FlowRecord record, TableRow row, Predicate<String> isWanted) {
        String operation = Operation.of(record, scratch).header();
        Map<String, Datum> fields = new LinkedHashMap<>();
        fields.put(prefix + "change_seq", header(record, SEQ));
        fields.put(prefix + "change_oper", Datum.ofText(operation.substring(0, 1)));
        fields.put(prefix + "stream_position", header(record, POSITION));
        fields.put(prefix + "operation", Datum.ofText(operation));
        fields.put(prefix + "transaction_id", header(record, TRANSACTION));
        fields.put(
                prefix + "timestamp",
                new Datum(FieldType.DATETIME, header(record, TIME).text(), null));
        fields.keySet().removeIf(isWanted.negate());
        row.fields().forEach((name, datum) -> {
            if (fields.put(name, datum) != null) {
                throw new RecordFault(
                        "JDBC_301",
                        "The field " + Names.quote(name)
                                + " is named like a header column. Set the target's headerPrefix.");
            }
        });
        if (declared.size() == MAX_REMEMBERED) {
            declared.clear();
        }
        return new TableRow(
                row.table(), fields, declared.computeIfAbsent(row.declared(), this::withHeaders), List.of());
    }

    private Datum header(FlowRecord record, AttributeName name) {
        return Datum.ofText(record.attribute(name, scratch).string());
    }

    private Map<String, SqlType> withHeaders(Map<String, SqlType> ofTable) {
        Map<String, SqlType> types = new HashMap<>(ofTable);
        Map.of("change_seq", 35, "change_oper", 1, "stream_position", 255, "operation", 12, "transaction_id", 32)
                .forEach((name, size) -> types.put(prefix + name, SqlType.of(SqlType.SqlKind.TEXT, size, 0)));
        return types;
    }
}
