package io.headrace.plugins.jdbc.writing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeapShare;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.Digests;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.format.RecordBounds;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.kit.table.Vendor;
import java.io.IOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads records as rows. For one thread. */
final class TableRowReader {
    private static final AttributeName TABLE = new AttributeName(TableAttributes.TABLE);
    private static final AttributeName SCHEMA = new AttributeName(TableAttributes.SCHEMA);
    private static final AttributeName VENDOR = new AttributeName(TableAttributes.VENDOR);
    private static final AttributeName KEY = new AttributeName(TableAttributes.KEY);
    private static final AttributeName TYPES = new AttributeName(TableAttributes.TYPES);
    private static final AttributeName KEY_DEFERRABLE = new AttributeName(TableAttributes.KEY_DEFERRABLE);
    private static final int MAX_REMEMBERED = 1024;

    /** A name of this many characters takes at most 63 bytes. */
    private static final int ALWAYS_SHORT = 21;

    /** A value is held as JSON, as text and twice by its driver. */
    private static final int MAX_RECORD_BYTES = HeapShare.part(12);

    private final Map<String, Map<String, SqlType>> types = new HashMap<>();
    private final Map<String, List<String>> keys = new HashMap<>();
    private final JsonCursor cell = new JsonCursor();
    private final Fields old = new Fields();
    private final Value value = new Value();
    private final @Nullable Evaluator table;
    private final @Nullable Evaluator schema;
    private final Vendor vendor;
    private final String suffix;

    /** {@code suffix} is added to a table's name that the config does not give. */
    TableRowReader(Naming naming, Vendor vendor, String suffix) {
        this.table =
                Optional.ofNullable(naming.table()).map(Expression::compile).orElse(null);
        this.schema =
                Optional.ofNullable(naming.schema()).map(Expression::compile).orElse(null);
        this.vendor = vendor;
        this.suffix = suffix;
    }

    TableRow read(FlowRecord record) {
        if (RecordBounds.isOver(record, MAX_RECORD_BYTES)) {
            throw new RecordFault(
                    ErrorCode.RECORD_TOO_LARGE.name(),
                    "The record is over a twelfth of the heap (" + (MAX_RECORD_BYTES >> 20)
                            + "MiB). Split it, or raise -Xmx.");
        }
        return describe(record, name(record)).with(shortened(record, Datum.row(cell.wrap(record.fields()))));
    }

    /** What a record's attributes say of its table, as a row of this table with no fields. */
    TableRow describe(FlowRecord record, TableName name) {
        if (types.size() + keys.size() > MAX_REMEMBERED) {
            types.clear();
            keys.clear();
        }
        Map<String, SqlType> declared = types.computeIfAbsent(attribute(record, TYPES), json -> {
            Map<String, SqlType> parsed = new LinkedHashMap<>();
            object(TYPES, json)
                    .forEach((column, text) -> parsed.put(
                            shortName(column, vendor),
                            SqlType.parse(text.toString(), Vendor.named(attribute(record, VENDOR)))));
            return parsed;
        });
        List<String> key = keys.computeIfAbsent(
                attribute(record, KEY),
                json -> object(KEY, json).keySet().stream()
                        .map(column -> shortName(column, vendor))
                        .toList());
        return new TableRow(
                name, Map.of(), declared, key, attribute(record, KEY_DEFERRABLE).equals("true"));
    }

    /** A change's old row, which is empty if it has none. It has the types of the fields now. */
    Map<String, Datum> before(FlowRecord record, TableRow row) {
        Map<String, Datum> before =
                record.attributes().before(old) ? shortened(record, Datum.row(cell.wrap(old))) : new HashMap<>();
        before.replaceAll((name, datum) ->
                row.fields().containsKey(name) && row.fields().get(name).type() != FieldType.STRING
                        ? row.fields().get(name).with(datum.text())
                        : datum);
        return before;
    }

    @Nullable
    String attribute(FlowRecord record, String name) {
        return record.attribute(new AttributeName(name), value).isNull() ? null : value.string();
    }

    String attribute(FlowRecord record, AttributeName name) {
        return record.attribute(name, value).string();
    }

    TableName name(FlowRecord record) {
        String given = table != null ? table.evaluate(record).string() : attribute(record, TABLE);
        String in = schema != null
                ? schema.evaluate(record).string()
                : table == null && vendor == Vendor.POSTGRESQL ? attribute(record, SCHEMA) : "";
        TableName name = new TableName(
                in.isEmpty() ? "" : requireName(in, vendor),
                requireName(table != null ? given : (given.isEmpty() ? record.stream() : given) + suffix, vendor));
        if (name.table().equalsIgnoreCase(TablePattern.POSITIONS)
                || (schema == null && in.matches("pg_.*|information_schema"))) {
            throw new RecordFault("JDBC_301", "The table " + name + " is not for records. Set the target's table.");
        }
        return name;
    }

    /** A captured column whose name is too long for the database gets its start and a digest of the whole. */
    static String shortName(String column, Vendor vendor) {
        String start = column;
        while (vendor != Vendor.SQLITE
                && (vendor == Vendor.MYSQL ? start.length() > 64 : start.getBytes(UTF_8).length > 63)) {
            start = column.substring(0, column.offsetByCodePoints(0, start.codePointCount(0, start.length()) - 10))
                    + "_" + digest(column).substring(0, 8);
        }
        return start;
    }

    static String digest(Object identity) {
        return HexFormat.of()
                .formatHex(Digests.sha256().digest(identity.toString().getBytes(UTF_8)));
    }

    private Map<String, Datum> shortened(FlowRecord record, Map<String, Datum> fields) {
        if (!record.attributes().isChange()
                || fields.keySet().stream().allMatch(name -> name.length() <= ALWAYS_SHORT)) {
            return fields;
        }
        Map<String, Datum> renamed = new LinkedHashMap<>();
        fields.forEach((name, datum) -> renamed.put(shortName(name, vendor), datum));
        return renamed;
    }

    /** A server would cut a long name short, and so make two names one. */
    static String requireName(String name, Vendor vendor) {
        boolean isRefused = switch (vendor) {
            case POSTGRESQL -> name.getBytes(UTF_8).length > 63;
            case MYSQL ->
                name.length() > 64
                        || name.endsWith(" ")
                        || name.codePoints().anyMatch(Character::isSupplementaryCodePoint);
            case SQLITE, OTHER -> false;
        };
        if (isRefused || name.isEmpty() || name.indexOf(0) >= 0) {
            throw new RecordFault(
                    "JDBC_301",
                    Names.quote(name)
                            + " cannot name a table or column here. Make it 1 to 63 bytes of plain text, with a stage or the target's table setting.");
        }
        return name;
    }

    private static Map<String, Object> object(AttributeName name, String json) {
        try {
            return json.isEmpty() ? Map.of() : Documents.read(json);
        } catch (IOException e) {
            throw new RecordFault(
                    "JDBC_301",
                    "The attribute " + name + " is not a JSON object. Mend or unset it in an expression stage.");
        }
    }
}
