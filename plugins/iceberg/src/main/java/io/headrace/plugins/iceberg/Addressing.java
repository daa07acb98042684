package io.headrace.plugins.iceberg;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.table.ChangeMode;
import io.headrace.kit.table.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads from a record which table it goes to, what it does there, and what that table is like. For one thread at a time. */
final class Addressing {
    /** What a record does to its table. An insert replaces a row with the same key, and an update keeps the columns that it lacks. */
    enum Action {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE
    }

    private static final int MAX_NAME_CHARS = 255;

    /** Whether the rows of one source table may go to several tables. */
    final boolean isByRow;

    private final IcebergType.Config config;
    private final @Nullable Evaluator table;
    private final @Nullable Evaluator schema;
    private final TableAttributesReader attributes;
    private final Value value = new Value();

    /** The stamp of the last shared attributes that had no operation. */
    private long plainStamp;

    Addressing(IcebergType.Config config) {
        this.config = config;
        this.attributes = new TableAttributesReader(config);
        this.table =
                Optional.ofNullable(config.table()).map(Expression::compile).orElse(null);
        this.schema =
                Optional.ofNullable(config.schema()).map(Expression::compile).orElse(null);
        this.isByRow = (config.table() + " " + config.schema()).matches("(?s).*record:(?!attribute|stream).*");
    }

    /** {@code isAsCaptured} says that no stage has changed the record since its CDC source made it. */
    TableAttributesReader.Said read(FlowRecord record, boolean isAsCaptured) {
        return attributes.read(record, isAsCaptured);
    }

    TableName tableOf(FlowRecord record) {
        return tableOf(record, read(record, false));
    }

    TableName tableOf(FlowRecord record, TableAttributesReader.Said said) {
        if (table == null && schema == null) {
            return said.table();
        }
        return new TableName(
                namespace(schema == null ? "" : schema.evaluate(record).string()),
                table == null ? said.table().table() : table.evaluate(record).string());
    }

    static String namespace(String given) {
        return given.isEmpty() ? "default" : given;
    }

    /** Fails a name that no catalog can keep apart from others. */
    static TableName requireValid(TableName name) {
        for (String part : List.of(name.schema(), name.table())) {
            if (part.length() > MAX_NAME_CHARS
                    || part.matches("\\.*")
                    || part.chars().anyMatch(Character::isISOControl)) {
                throw new RecordFault(
                        "TABLE_NAME_INVALID",
                        Names.quote(part) + " cannot name a table or a namespace. Make it 1 to " + MAX_NAME_CHARS
                                + " characters of plain text, with a stage or the target's table and schema.");
            }
        }
        return name;
    }

    /** The source table of a change or a notice, or null if it names none. */
    @Nullable
    Origin originOf(FlowRecord received) {
        return read(received, false).origin();
    }

    Action actionOf(FlowRecord record) {
        long stamp = record.ownHeaders().length() == 0 ? record.sharedHeaders().stamp() : 0;
        if (config.mode() == ChangeMode.APPEND || (stamp != 0 && stamp == plainStamp)) {
            return Action.INSERT;
        }
        String code = attribute(record, Operation.ATTRIBUTE).strip();
        plainStamp = code.isEmpty() ? stamp : plainStamp;
        return switch (code) {
            case "", "1" -> Action.INSERT;
            case "2" -> Action.DELETE;
            case "3", "4" -> Action.UPDATE;
            case "100" -> Action.TRUNCATE;
            default ->
                throw new RecordFault(
                        "OPERATION_UNSUPPORTED",
                        "sdc.operation.type is " + Names.quote(code)
                                + ". Set it to 1 (insert), 2 (delete), 3 (update), 4 (upsert) or 100 (truncate), or filter the record out.");
        };
    }

    Layout layoutOf(FlowRecord record) {
        return read(record, false).layout();
    }

    String attribute(FlowRecord record, AttributeName name) {
        return record.attribute(name, value).string();
    }
}
