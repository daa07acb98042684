package io.headrace.plugins.stages.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.json.TypedJson;
import io.headrace.kit.lookup.LookupTable;
import io.headrace.plugins.stages.KeyText;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The latest row for each key of a side stream, in the stage's state. For one thread.
 *
 * <p>A delete may carry only the primary key, and an update only some columns. So where a row's key is not its primary key, the
 * state also maps the one to the other. A mark for each table that has rows saves work on the changes of other tables.
 */
final class SideTable implements LookupTable {
    /** The first bytes of the state's keys. Rows sort before the keys that lead to them. */
    private static final char ROW = 'r';

    private static final char KEY_OF = 's';
    private static final char TABLE_MARK = 't';

    private final KeyedState state;
    private final KeyText recordKey;
    private final KeyText rowKey;
    private final @Nullable Evaluator when;
    private final ChangeIdentity identity = new ChangeIdentity();
    private final StoredRow stored = new StoredRow();
    private final FlowRecord row;
    private final Fields merged = new Fields();
    private final Value scratch = new Value();
    private final TextBuffer key = new TextBuffer();
    private final TextBuffer oldKey = new TextBuffer();
    private final TextBuffer otherKey = new TextBuffer();
    private final TextBuffer value = new TextBuffer();

    SideTable(Lookup.Config config, KeyedState state, Route route) {
        this.state = state;
        this.recordKey = new KeyText(config.key());
        this.rowKey = new KeyText(config.streamKey());
        this.when = config.streamWhen() == null ? null : config.streamWhen().compile();
        this.row = new FlowRecord(route);
    }

    /** Finds the rows that an erase's condition is true of, and then the entries that lead to them. */
    static StateSpec.EntryTest erasure(String stream) {
        Set<String> erasedKeys = new HashSet<>();
        StoredRow stored = new StoredRow();
        return (key, value, sought) -> {
            if (key.array()[0] != ROW) {
                return key.array()[0] == KEY_OF && erasedKeys.contains(value.toString());
            }
            stored.bytes.clear().append(value);
            FlowRecord record = new FlowRecord(Route.NONE).loadJson(stored.seq(), 0, stream, "", "{}".getBytes(UTF_8));
            stored.row().loadInto(record.fields());
            ChangeIdentity.name(stored.table(), record);
            return (sought.hasSeq(stored.seq()) || sought.matches(record)) && erasedKeys.add(key.toString());
        };
    }

    @Override
    public @Nullable TypedJson find(FlowRecord record) {
        return recordKey.append(record, key.clear().append(ROW)) && state.get(key, stored.bytes) ? stored.row() : null;
    }

    /** Takes a record of the stream: a row, or a change of one. */
    void apply(FlowRecord change) {
        String table = identity.table(change);
        Operation operation = Operation.of(change, scratch);
        boolean hasRows = !table.isEmpty()
                && state.get(otherKey.clear().append(TABLE_MARK).append(table), value);
        // A change of a table that has rows may lack the columns that the condition reads.
        if (!hasRows && !isSelected(change)) {
            return;
        }
        if (operation == Operation.TRUNCATE) {
            if (hasRows || table.isEmpty()) {
                truncate(table);
            }
            return;
        }
        String oldPrimaryKey = identity.primaryKey(change, true);
        boolean hasOld = findOld(change, table, oldPrimaryKey);
        row.load(change);
        if (hasOld && operation == Operation.UPDATE) {
            mergeIntoOld();
        }
        boolean isRow = operation != Operation.DELETE && (!hasRows || isSelected(row));
        boolean hasKey = isRow && rowKey.append(row, key.clear().append(ROW));
        if (hasOld) {
            state.remove(oldKey);
        }
        if (!oldPrimaryKey.isEmpty() && !isSameText(oldKey, oldPrimaryKey)) {
            state.remove(keyOf(table, oldPrimaryKey));
        }
        if (hasKey) {
            put(table, hasRows, change.seq());
        } else if (isRow && table.isEmpty()) { // In a table, a null key is a row that nothing can be joined to.
            throw new RecordFault("KEY_MISSING", "Its streamKey is null. Leave such records out with streamWhen.");
        }
    }

    private boolean isSelected(FlowRecord record) {
        return when == null || when.test(record);
    }

    /** Fills {@link #oldKey} and {@link #stored}, and returns whether the state has the row that the change concerns. */
    private boolean findOld(FlowRecord change, String table, String primaryKey) {
        if (primaryKey.isEmpty()) {
            boolean hasBefore = change.attributes().before(merged);
            if (hasBefore) {
                row.load(change).fields().rebuild().append(merged.json());
            }
            if (!(hasBefore && rowKey.append(row, oldKey.clear().append(ROW)))
                    && !rowKey.append(change, oldKey.clear().append(ROW))) {
                return false;
            }
        } else if (!state.get(keyOf(table, primaryKey), oldKey)) {
            oldKey.append(ROW).append(primaryKey);
        }
        return state.get(oldKey, stored.bytes)
                && stored.table().equals(table)
                && stored.primaryKey().equals(primaryKey);
    }

    /** Gives {@link #row} the old values of the columns that its update did not send, in the old order. */
    private void mergeIntoOld() {
        Fields sent = row.fields();
        stored.row().loadInto(merged);
        if (sent.json().array()[0] != '{' || merged.json().array()[0] != '{') {
            return;
        }
        for (Members member = new Members().wrap(sent.json().array(), 0); member.next(); ) {
            FieldPath column = FieldPath.ROOT.child(member.key());
            merged.setJson(column, value.clear().append(sent.json().array(), member.valueStart(), member.valueEnd()));
            merged.notes().remove(column.toString());
        }
        merged.notes().putAll(sent.notes());
        sent.rebuild().append(merged.json());
        sent.notes().putAll(merged.notes());
    }

    private void put(String table, boolean hasRows, long seq) {
        String primaryKey = identity.primaryKey(row, false);
        state.put(key, stored.write(seq, row.fields(), table, primaryKey));
        if (!primaryKey.isEmpty() && !isSameText(key, primaryKey)) {
            state.put(keyOf(table, primaryKey), key);
        }
        if (!hasRows && !table.isEmpty()) {
            state.put(otherKey.clear().append(TABLE_MARK).append(table), value.clear());
        }
    }

    private void truncate(String table) {
        state.scan(key.clear().append(ROW), (found, bytes) -> {
            stored.bytes.clear().append(bytes);
            if (stored.table().equals(table)) {
                state.remove(found);
            }
            return true;
        });
        state.scan(keyOf(table, ""), (found, bytes) -> {
            state.remove(found);
            return true;
        });
    }

    private TextBuffer keyOf(String table, String primaryKey) {
        return otherKey.clear().append(KEY_OF).append(table).append('\0').append(primaryKey);
    }

    private static boolean isSameText(TextBuffer rowKey, String primaryKey) {
        return rowKey.toString().substring(1).equals(primaryKey);
    }
}
