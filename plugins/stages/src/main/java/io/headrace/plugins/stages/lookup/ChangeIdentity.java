package io.headrace.plugins.stages.lookup;

import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import io.headrace.plugins.stages.KeyText;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads which table and which row a change record concerns. For one thread. */
final class ChangeIdentity {
    private record KeyColumn(FieldPath path, AttributeName before) {}

    private static final AttributeName SCHEMA = new AttributeName(TableAttributes.SCHEMA);
    private static final AttributeName TABLE = new AttributeName(TableAttributes.TABLE);
    private static final AttributeName KEY = new AttributeName(TableAttributes.KEY);

    /** A stream has few tables, but a sender could make up any number. */
    private static final int MOST_KEPT = 1000;

    private final Map<String, List<KeyColumn>> bySpecification = new HashMap<>();
    private final Value value = new Value();
    private final TextBuffer text = new TextBuffer();
    private final Fields before = new Fields();

    /** The schema and the table with a slash between them, or an empty string for a record that names no table. */
    String table(FlowRecord change) {
        String table = change.attribute(TABLE, value).string();
        return table.isEmpty() ? "" : change.attribute(SCHEMA, value).string() + "/" + table;
    }

    /** Gives a record the attributes of what {@link #table} returned. */
    static void name(String table, FlowRecord record) {
        if (!table.isEmpty()) {
            record.attributes().put(TableAttributes.SCHEMA, table.substring(0, table.indexOf('/')));
            record.attributes().put(TableAttributes.TABLE, table.substring(table.indexOf('/') + 1));
        }
    }

    /** The row's primary key after or before the change, in the form of a {@link KeyText}. It is empty if the record names none. */
    String primaryKey(FlowRecord change, boolean isOld) {
        List<KeyColumn> columns = columnsOf(change.attribute(KEY, value).string());
        boolean hasBefore = isOld && !columns.isEmpty() && change.attributes().before(before);
        text.clear();
        for (int i = 0; i < columns.size(); i++) {
            KeyColumn column = columns.get(i);
            boolean isKnown = (hasBefore && before.get(column.path(), value) && !value.isNull())
                    || (isOld && change.attributes().get(column.before(), value));
            if (!isKnown) {
                change.fields().get(column.path(), value);
            }
            KeyText.appendPart(value, i, text);
        }
        return text.toString();
    }

    private List<KeyColumn> columnsOf(String specification) {
        if (bySpecification.size() == MOST_KEPT) {
            bySpecification.clear();
        }
        return specification.isEmpty()
                ? List.of()
                : bySpecification.computeIfAbsent(specification, ChangeIdentity::parse);
    }

    private static List<KeyColumn> parse(String specification) {
        try {
            return Documents.read(specification).keySet().stream()
                    .map(name -> new KeyColumn(
                            FieldPath.ROOT.child(name), new AttributeName(TableAttributes.KEY_BEFORE + name)))
                    .toList();
        } catch (IOException e) {
            throw RecordFault.evaluation("Its attribute " + TableAttributes.KEY + " is not a JSON object.");
        }
    }
}
