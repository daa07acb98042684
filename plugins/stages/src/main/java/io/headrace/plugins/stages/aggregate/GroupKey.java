package io.headrace.plugins.stages.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.plugins.stages.KeyText;
import java.util.List;
import java.util.Map;

/**
 * Builds the state's keys for a group. For one thread.
 *
 * <p>A key is a letter for its kind, the group and a zero byte. A window's key goes on with its id, and a value's key with that id,
 * the measure's number and the value. A group has, for each of its values, the name of its type if JSON does not show it, a hyphen, its JSON and a byte of 1.
 */
final class GroupKey {
    static final char WINDOW = 'w';
    static final char VALUE = 'v';
    static final char SESSIONS = 's';
    private static final char TYPE_END = '-';

    private final List<FieldPath> paths;
    private final List<Evaluator> values;
    private final TextBuffer group = new TextBuffer();
    private final TextBuffer json = new TextBuffer();

    GroupKey(Map<String, Expression> by) {
        this.paths = by.keySet().stream().map(FieldPath.ROOT::child).toList();
        this.values = by.values().stream().map(Expression::compile).toList();
    }

    /** Turns to a record's group. */
    void read(FlowRecord record) {
        group.clear();
        for (int i = 0; i < values.size(); i++) {
            Value value = values.get(i).evaluate(record);
            FieldType hidden = value.hiddenType();
            group.append(hidden == null ? "" : hidden.name()).append(TYPE_END);
            // One value can be written in several ways, as 1.50 and 1.5 are, or a letter and its escape.
            switch (value.kind()) {
                case TEXT -> JsonText.quote(value.textBytes(), value.textStart(), value.textEnd(), group);
                case FRACTION -> KeyText.appendPart(value, 0, group);
                default -> value.writeJson(group);
            }
            group.append('\1');
        }
    }

    /** Turns to the group of a key, and returns the offset of what follows the group there. */
    int read(TextBuffer key) {
        int end = find(key, '\0', 1);
        group.clear().append(key.array(), 1, end);
        return end + 1;
    }

    /** Fills {@code key} with the start of the current group's key of this kind. */
    TextBuffer key(char kind, TextBuffer key) {
        return key.clear().append(kind).append(group).append('\0');
    }

    TextBuffer key(char kind, long id, TextBuffer key) {
        return OrderedBytes.appendLong(key(kind, key), id);
    }

    /** Sets the current group's values as fields. */
    void writeTo(Fields fields) {
        for (int i = 0, start = 0; i < paths.size(); i++) {
            int typeEnd = find(group, TYPE_END, start);
            int end = find(group, '\1', typeEnd);
            fields.setJson(paths.get(i), json.clear().append(group.array(), typeEnd + 1, end));
            if (typeEnd > start) {
                fields.setType(
                        paths.get(i),
                        FieldType.valueOf(json.clear()
                                .append(group.array(), start, typeEnd)
                                .toString()));
            }
            start = end + 1;
        }
    }

    /** Whether an erase is looking for a key's group, or for the value that the key counts as distinct. */
    boolean isSought(TextBuffer key, StateSpec.Sought sought) {
        int valueStart = read(key) + Long.BYTES + 1;
        FlowRecord asRecord = new FlowRecord(Route.NONE).loadJson(0, 0, "", "", "{}".getBytes(UTF_8));
        boolean matchesAnything = sought.matches(asRecord);
        writeTo(asRecord.fields());
        Value value = new Value();
        return (!matchesAnything && sought.matches(asRecord))
                || paths.stream()
                        .anyMatch(path -> asRecord.fields().get(path, value)
                                && value.kind() == Value.Kind.TEXT
                                && sought.isValue(value.string()))
                || (key.array()[0] == VALUE && KeyText.isSought(key, valueStart, sought));
    }

    private static int find(TextBuffer bytes, char wanted, int from) {
        int at = from;
        while (bytes.array()[at] != wanted) {
            at++;
        }
        return at;
    }
}
