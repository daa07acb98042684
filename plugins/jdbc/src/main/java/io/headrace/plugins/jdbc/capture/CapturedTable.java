package io.headrace.plugins.jdbc.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.Column;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table as it is at some point of the log, and how its rows become records. For one thread. */
public final class CapturedTable {
    private static final byte[] BEFORE = ChangeHeader.BEFORE.getBytes(UTF_8);

    public final TableName name;
    public final List<Column> columns;

    /** The attributes that all of the table's records share. */
    final Map<String, String> attributes = new LinkedHashMap<>();

    private final byte[][] openings;
    private final byte[][] steps;
    private final int[] keys;
    private final byte[][] keysBefore;
    private final byte[][] keysAfter;
    private final Item scratch = new Item();
    private final TextBuffer text = new TextBuffer();
    private final Value value = new Value();

    public CapturedTable(TableName name, List<Column> columns, Map<String, String> ofSource) {
        this.name = name;
        this.columns = columns;
        this.openings =
                columns.stream().map(column -> Item.opening(column.name(), 0)).toArray(byte[][]::new);
        this.steps = columns.stream().map(column -> Item.step(column.name())).toArray(byte[][]::new);
        this.keys = IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).isKey())
                .toArray();
        this.keysBefore = keyAttributes(TableAttributes.KEY_BEFORE);
        this.keysAfter = keyAttributes(TableAttributes.KEY_AFTER);
        Map<String, Object> key = new LinkedHashMap<>();
        IntStream.of(keys)
                .mapToObj(columns::get)
                .forEach(column -> key.put(column.name(), column.type().asKey()));
        attributes.put(TableAttributes.SCHEMA, name.schema());
        attributes.put(TableAttributes.TABLE, name.table());
        attributes.put(TableAttributes.KEY, Documents.write(key));
        attributes.put(TableAttributes.TYPES, Documents.write(types()));
        attributes.putAll(ofSource);
    }

    /** Each column's type, by name. */
    public Map<String, Object> types() {
        Map<String, Object> types = new LinkedHashMap<>();
        columns.forEach(column -> types.put(column.name(), column.type().text()));
        return types;
    }

    /** A delete has only {@code before}, and a truncate neither. */
    void write(Operation operation, @Nullable Image after, @Nullable Image before, Item item) {
        writeRow(after != null ? after : before, item);
        if (before != null) {
            item.attribute(BEFORE, after == null ? item.value : writeRow(before, scratch.clear()));
        }
        for (int i = 0; operation == Operation.UPDATE && after != null && i < keys.length; i++) {
            Image old = before != null && before.has(keys[i]) ? before : after;
            if (old.has(keys[i])) {
                item.attribute(keysBefore[i], textOf(old, keys[i]));
                item.attribute(keysAfter[i], textOf(after.has(keys[i]) ? after : old, keys[i]));
            }
        }
    }

    public List<String> keyNames() {
        return IntStream.of(keys).mapToObj(i -> columns.get(i).name()).toList();
    }

    /** Where the column with this name is, or -1. */
    public int indexOf(String column) {
        return columns.stream().map(Column::name).toList().indexOf(column);
    }

    /** A value as a record would have it, but without a string's quotes and escapes. Null stays null. */
    public @Nullable String valueOf(Image row, int column) {
        String value = textOf(row, column).toString();
        return scratch.value.array()[0] == 'n' ? null : value;
    }

    private TextBuffer writeRow(@Nullable Image row, Item item) {
        item.value.append('{');
        for (int i = 0; row != null && i < openings.length; i++) {
            if (row.has(i)) {
                Trees.separate(item.value, 1).append(openings[i], 0, openings[i].length);
                item.enter(0, steps[i]);
                row.put(i, item);
            }
        }
        return item.value.append('}');
    }

    private TextBuffer textOf(Image row, int column) {
        row.put(column, scratch.clear());
        byte[] json = scratch.value.array();
        return json[0] == '"' ? value.setJson(json, 0, scratch.value.length()).writeText(text.clear()) : scratch.value;
    }

    private byte[][] keyAttributes(String prefix) {
        return IntStream.of(keys)
                .mapToObj(i -> (prefix + columns.get(i).name()).getBytes(UTF_8))
                .toArray(byte[][]::new);
    }
}
