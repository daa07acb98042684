package io.headrace.plugins.stages.columns;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonCursor;
import org.jspecify.annotations.Nullable;

/** A record as column expressions see it. For one thread. */
public final class ColumnRow {
    private final Value value = new Value();
    private final Value scratch = new Value();
    private FlowRecord record = new FlowRecord(Route.NONE);
    private Operation operation = Operation.INSERT;
    private boolean lacksAColumn;
    private boolean isSoftDelete;

    public void begin(FlowRecord next) {
        record = next;
        operation = Operation.of(next, scratch);
        isSoftDelete = false;
    }

    /** Returns the result, or null if the expression reads a column that this update or delete did not send. */
    public @Nullable Value evaluate(ColumnExpression expression) {
        lacksAColumn = false;
        try {
            if (expression.term instanceof Term.ColumnTerm column) {
                read(column); // A copy keeps its type and every digit.
            } else {
                Object result = expression.term.of(this);
                value.set(result);
            }
        } catch (RecordFault | ArithmeticException e) {
            throw RecordFault.evaluation("In " + Names.quote(expression.toString()) + ": " + e.getMessage());
        }
        return lacksAColumn && (operation == Operation.UPDATE || operation == Operation.DELETE) ? null : value;
    }

    public boolean isDelete() {
        return operation == Operation.DELETE;
    }

    public boolean isTruncate() {
        return operation == Operation.TRUNCATE;
    }

    /** Whether the record is a delete for which {@code $OPERATION_INDICATOR} was evaluated. */
    public boolean isSoftDelete() {
        return isSoftDelete;
    }

    /** Which argument of {@code $OPERATION_INDICATOR} applies. */
    int indicate() {
        isSoftDelete = operation == Operation.DELETE;
        return isSoftDelete ? 0 : operation == Operation.UPDATE ? 1 : 2;
    }

    @Nullable
    Object attribute(AttributeName name) {
        return record.attribute(name, scratch).object();
    }

    @Nullable
    Object column(Term.ColumnTerm column) {
        read(column);
        return switch (value.kind()) {
            case NULL -> null;
            case BOOLEAN -> SqliteValues.of(value.bool());
            case FRACTION -> SqliteValues.of(value.fraction());
            case WHOLE, TEXT -> value.object();
            case OBJECT ->
                value.isContainer()
                        ? value.stringAsWritten()
                        : value.isDecimal()
                                ? SqliteValues.parse(value.string())
                                : value.object() instanceof byte[] bytes ? bytes : value.string();
        };
    }

    /** As in SQL, a name's case does not matter unless two columns differ by nothing else. */
    private void read(Term.ColumnTerm column) {
        Fields fields = record.fields();
        if (fields.get(column.path(), value)) {
            return;
        }
        JsonCursor root = new JsonCursor().wrap(fields);
        for (JsonCursor field = root.isMap() ? root.open().next() : null; field != null; field = root.next()) {
            if (field.key().equalsIgnoreCase(column.name())) {
                fields.get(FieldPath.ROOT.child(field.key()), value);
                return;
            }
        }
        lacksAColumn = true;
    }
}
