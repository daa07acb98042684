package io.headrace.plugins.iceberg;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.ChangeMode;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.iceberg.rows.ColumnTypes;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.types.Type;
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

    private static final AttributeName TABLE = new AttributeName(TableAttributes.TABLE);
    private static final AttributeName SCHEMA = new AttributeName(TableAttributes.SCHEMA);
    private static final AttributeName VENDOR = new AttributeName(TableAttributes.VENDOR);
    private static final AttributeName KEY = new AttributeName(TableAttributes.KEY);
    private static final AttributeName TYPES = new AttributeName(TableAttributes.TYPES);
    private static final AttributeName KEY_DEFERRABLE = new AttributeName(TableAttributes.KEY_DEFERRABLE);
    private static final int MAX_LAYOUTS = 4096;
    private static final int MAX_NAME_CHARS = 255;

    /** Whether the rows of one source table may go to several tables. */
    final boolean isByRow;

    private final IcebergType.Config config;
    private final @Nullable Evaluator table;
    private final @Nullable Evaluator schema;
    private final Map<List<String>, Layout> layouts = new HashMap<>();
    private final Value value = new Value();

    Addressing(IcebergType.Config config) {
        this.config = config;
        this.table =
                Optional.ofNullable(config.table()).map(Expression::compile).orElse(null);
        this.schema =
                Optional.ofNullable(config.schema()).map(Expression::compile).orElse(null);
        this.isByRow = (config.table() + " " + config.schema()).matches("(?s).*record:(?!attribute|stream).*");
    }

    TableName tableOf(FlowRecord record) {
        String given = table != null ? table.evaluate(record).string() : attribute(record, TABLE);
        String namespace =
                schema != null ? schema.evaluate(record).string() : table == null ? attribute(record, SCHEMA) : "";
        return new TableName(
                namespace.isEmpty() ? "default" : namespace,
                table != null ? given : (given.isEmpty() ? record.stream() : given) + config.mode().suffix);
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
        String name = attribute(received, TABLE);
        return name.isEmpty() ? null : new Origin(received.source(), new TableName(attribute(received, SCHEMA), name));
    }

    Action actionOf(FlowRecord record) {
        if (config.mode() == ChangeMode.APPEND) {
            return Action.INSERT;
        }
        String code = attribute(record, Operation.ATTRIBUTE).strip();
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
        if (layouts.size() == MAX_LAYOUTS) {
            layouts.clear();
        }
        return layouts.computeIfAbsent(
                List.of(
                        attribute(record, TYPES),
                        attribute(record, VENDOR),
                        attribute(record, KEY),
                        attribute(record, KEY_DEFERRABLE)),
                said -> layout(
                        said.get(0), Vendor.named(said.get(1)), said.get(3).equals("true") ? "" : said.get(2)));
    }

    String attribute(FlowRecord record, AttributeName name) {
        return record.attribute(name, value).isNull() ? "" : value.string();
    }

    private Layout layout(String typesJson, Vendor vendor, String keyJson) {
        Map<String, Type> types = new LinkedHashMap<>();
        object(TYPES, typesJson)
                .forEach((column, type) -> types.put(column, ColumnTypes.of(SqlType.parse(type.toString(), vendor))));
        List<String> keys =
                config.keys().isEmpty() ? List.copyOf(object(KEY, keyJson).keySet()) : config.keys();
        return new Layout(types, config.mode() == ChangeMode.APPEND ? List.of() : keys);
    }

    private static Map<String, Object> object(AttributeName name, String json) {
        try {
            return json.isEmpty() ? Map.of() : Documents.read(json);
        } catch (IOException e) {
            throw new RecordFault(
                    "ATTRIBUTE_INVALID",
                    "The attribute " + name + " is not a JSON object. Correct or unset it in an expression stage.");
        }
    }
}
