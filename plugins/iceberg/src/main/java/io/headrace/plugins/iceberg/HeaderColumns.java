package io.headrace.plugins.iceberg;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.Value;
import io.headrace.kit.schema.Exact;
import io.headrace.kit.table.ChangeMode;
import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.Moment;
import io.headrace.plugins.iceberg.rows.Row;
import io.headrace.plugins.iceberg.rows.SchemaChange;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The columns that a change table or a history table has before those of its records. For one thread at a time. */
final class HeaderColumns {
    private static final AttributeName SEQ = new AttributeName(ChangeHeader.Q_H_CHANGE_SEQ.name());
    private static final AttributeName POSITION = new AttributeName(ChangeHeader.Q_H_STREAM_POSITION.name());
    private static final AttributeName TRANSACTION = new AttributeName(ChangeHeader.Q_H_TRANSACTION_ID.name());
    private static final AttributeName TIME = new AttributeName(ChangeHeader.Q_H_TIMESTAMP.name());
    private static final AttributeName COMMIT_TIME = new AttributeName(ChangeHeader.Q_H_COMMIT_TIMESTAMP.name());
    private static final Type TEXT = Types.StringType.get();
    private static final Type INSTANT = Types.TimestampType.withZone();

    /** A column, and how to get its value from a record and the moment of its change. */
    private record Header(String name, Type type, BiFunction<FlowRecord, Moment, @Nullable Object> value) {}

    private final List<Header> headers;
    private final boolean keepsHistory;
    private final Value scratch = new Value();

    HeaderColumns(ChangeMode mode, String prefix) {
        this.keepsHistory = mode == ChangeMode.HISTORY;
        Header seq = new Header(prefix + "change_seq", TEXT, (record, when) -> text(record, SEQ));
        this.headers = switch (mode) {
            case APPLY -> List.of();
            case APPEND ->
                List.of(
                        seq,
                        new Header(
                                prefix + "change_oper",
                                TEXT,
                                (record, when) -> operation(record).substring(0, 1)),
                        new Header(prefix + "stream_position", TEXT, (record, when) -> text(record, POSITION)),
                        new Header(prefix + "operation", TEXT, (record, when) -> operation(record)),
                        new Header(prefix + "transaction_id", TEXT, (record, when) -> text(record, TRANSACTION)),
                        new Header(prefix + "timestamp", INSTANT, (record, when) -> micros(record, TIME)));
            case HISTORY ->
                List.of(
                        new Header(prefix + Columns.VALID_FROM, INSTANT, (record, when) -> when.micros()),
                        new Header(prefix + Columns.VALID_TO, INSTANT, (record, when) -> null),
                        seq);
        };
    }

    void addTo(SchemaChange change) {
        headers.forEach(header -> change.need(header.name, header.type));
    }

    boolean has(String column) {
        return headers.stream().anyMatch(header -> header.name.equals(column));
    }

    Moment momentOf(FlowRecord record) {
        return new Moment(record.position(), keepsHistory ? micros(record, COMMIT_TIME) : 0);
    }

    /** Sets a row's header columns and its hidden values. */
    void fill(Row row, Columns columns, FlowRecord record, Moment when) {
        for (int i = 0; i < headers.size(); i++) {
            Header header = headers.get(i);
            int index = columns.indexOf(header.name);
            if (row.values[index] != null && row.values[index] != Row.UNSENT) {
                throw clash(header.name);
            }
            row.values[index] = header.value.apply(record, when);
        }
        row.values[columns.positionIndex] = when.position();
        row.values[columns.endedIndex] = null;
    }

    static RecordFault clash(String column) {
        return new RecordFault(
                "COLUMN_NAME_INVALID",
                "The field or column " + Names.quote(column)
                        + " is named like a header column. Set the target's headerPrefix.");
    }

    private String operation(FlowRecord record) {
        return Operation.of(record, scratch).header();
    }

    private String text(FlowRecord record, AttributeName name) {
        return record.attribute(name, scratch).string();
    }

    private long micros(FlowRecord record, AttributeName name) {
        return JournalTime.micros(Exact.instant(text(record, name)));
    }
}
