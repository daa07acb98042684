package io.headrace.plugins.debezium.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import io.headrace.plugins.debezium.Connector;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Writes the rows of a table, for as long as its columns stay the same. */
final class TableWriter implements RowWriter {
    private static final byte[] BEFORE = ChangeHeader.BEFORE.getBytes(UTF_8);

    private final Map<String, String> attributes;
    private final List<ColumnWriter> columns = new ArrayList<>();
    private final List<ColumnWriter> keys = new ArrayList<>();
    private final List<ColumnWriter> oldColumns;
    private final Schema envelope;
    private final @Nullable Schema key;
    private final Item scratch = new Item();
    private final TextBuffer text = new TextBuffer();
    private final Value value = new Value();

    /** Adds the key and the column types to {@code attributes}. */
    TableWriter(Connector connector, SourceRecord first, boolean isOldRowKeyOnly, Map<String, String> attributes) {
        this.attributes = attributes;
        this.envelope = first.valueSchema();
        this.key = first.keySchema();
        Map<String, Object> types = new LinkedHashMap<>();
        Map<String, Object> keyTypes = new LinkedHashMap<>();
        for (Field field : envelope.field("after").schema().fields()) {
            ColumnWriter column = new ColumnWriter(connector, field.name(), field.schema());
            columns.add(column);
            types.put(column.name, column.type.text());
            if (key != null && key.field(field.name()) != null) {
                keys.add(column);
                keyTypes.put(column.name, column.type.asKey());
            }
        }
        this.oldColumns = isOldRowKeyOnly && !keys.isEmpty() ? keys : columns;
        attributes.put(TableAttributes.KEY, Documents.write(keyTypes));
        attributes.put(TableAttributes.TYPES, Documents.write(types));
    }

    @Override
    public Map<String, String> attributes() {
        return attributes;
    }

    /** A truncate comes without its table's key, so it may use a writer that has the key but must not leave one without. */
    @Override
    @SuppressWarnings(
            "ReferenceEquality") // Debezium makes new schemas when a table changes, and comparing them is slow.
    public boolean fits(SourceRecord record) {
        return record.valueSchema() == envelope && (record.keySchema() == key || record.keySchema() == null);
    }

    @Override
    public void write(Operation operation, SourceRecord record, SourceRecord old, Item item) {
        Struct after = ((Struct) record.value()).getStruct("after");
        Struct before = ((Struct) old.value()).getStruct("before");
        if (operation == Operation.DELETE) {
            item.attribute(
                    BEFORE,
                    before != null
                            ? writeRow(oldColumns, before, null, item)
                            : writeRow(keys, (Struct) record.key(), null, item));
            return;
        }
        writeRow(columns, after, oldColumns.size() == columns.size() ? before : null, item);
        if (before != null) {
            item.attribute(BEFORE, writeRow(oldColumns, before, null, scratch.clear()));
        }
        for (int i = 0; operation == Operation.UPDATE && i < keys.size(); i++) {
            ColumnWriter column = keys.get(i);
            item.attribute(TableAttributes.KEY_BEFORE + column.name, textOf(column, before != null ? before : after));
            item.attribute(TableAttributes.KEY_AFTER + column.name, textOf(column, after));
        }
    }

    /** A column that was not sent is unchanged, so it is taken from {@code unchanged} if that has it. */
    private static TextBuffer writeRow(
            List<ColumnWriter> columns, @Nullable Struct row, @Nullable Struct unchanged, Item item) {
        item.value.append('{');
        for (int i = 0; row != null && i < columns.size(); i++) {
            ColumnWriter column = columns.get(i);
            // Struct.get would give the column's default in place of a null.
            Object field = row.getWithoutDefault(column.name);
            if (ColumnWriter.isNotSent(field)) {
                field = unchanged == null ? null : unchanged.getWithoutDefault(column.name);
                if (field == null || ColumnWriter.isNotSent(field)) {
                    continue;
                }
            }
            Trees.separate(item.value, 1);
            column.writeMember(field, item);
        }
        return item.value.append('}');
    }

    private String textOf(ColumnWriter column, Struct row) {
        column.write(row.getWithoutDefault(column.name), scratch.clear());
        byte[] json = scratch.value.array();
        return (json[0] == '"' ? value.setJson(json, 0, scratch.value.length()).writeText(text.clear()) : scratch.value)
                .toString();
    }
}
