package io.headrace.plugins.debezium.embedded;

import static io.headrace.engine.record.ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_OPERATION;
import static io.headrace.engine.record.ChangeHeader.Q_H_STREAM_POSITION;
import static io.headrace.engine.record.ChangeHeader.Q_H_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TRANSACTION_ID;
import static io.headrace.engine.record.ChangeHeader.Q_H_USER;

import io.headrace.engine.format.Item;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.Operation;
import io.headrace.kit.record.OracleAttributes;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.record.TransactionIds;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.debezium.Connector;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns one of Debezium's change events into a change record, with the headers that the {@code debezium} envelope gives
 * the same event as JSON. It reads the event's objects directly. For one thread.
 */
final class ChangeWriter {
    private final Connector connector;
    private final Set<TableName> keyOnly;
    private final Map<TableName, RowWriter> tables = new HashMap<>();

    private String lastId = "";
    private String lastTransaction = "";

    /** The old rows of the tables in {@code keyOnly} hold only the key, although Debezium fills in the other columns. */
    ChangeWriter(Connector connector, Set<TableName> keyOnly) {
        this.connector = connector;
        this.keyOnly = keyOnly;
    }

    /**
     * Fills the item, and returns the attributes that all of the table's records share.
     *
     * @param oldKey the delete that, with this insert, stands for an update of the key
     */
    Map<String, String> write(SourceRecord record, @Nullable SourceRecord oldKey, Item item) throws IOException {
        Struct value = (Struct) record.value();
        Struct source = value.getStruct("source");
        Operation operation = oldKey != null ? Operation.UPDATE : operation(value.getString("op"));
        TableName name =
                new TableName(schemaOf(source), text(source, connector == Connector.MONGODB ? "collection" : "table"));
        RowWriter table = tables.get(name);
        if (table == null || !table.fits(record)) {
            table = open(name, record, source);
            tables.put(name, table);
        }
        if (operation == Operation.TRUNCATE) {
            item.value.append("{}");
        } else {
            table.write(operation, record, oldKey != null ? oldKey : record, item);
        }
        describe(operation, item);
        String micros = micros(source, "ts_us", 1);
        if (operation != Operation.LOAD) {
            addHeaders(value, source, micros, item);
        }
        if (connector == Connector.ORACLE) {
            BiConsumer<String, String> attribute = (key, text) -> addUnlessEmpty(key, text, item);
            OracleAttributes.ofChange(
                    operation,
                    name.schema(),
                    name.table(),
                    text(source, "user_name"),
                    micros.isEmpty() ? null : micros,
                    attribute);
            OracleAttributes.ofDebezium(field -> text(source, field), attribute);
        }
        return table.attributes();
    }

    static void describe(Operation operation, Item item) {
        item.attribute(Q_H_OPERATION.storedName(), operation.name());
        item.attribute(Operation.ATTRIBUTE.toString(), operation.code());
    }

    /** The change's {@code Q_H_TRANSACTION_ID}, which is empty if it has none. */
    String transactionOf(Struct value) {
        Struct source = value.getStruct("source");
        String id = switch (connector) {
            case POSTGRESQL, ORACLE, INFORMIX -> text(source, "txId");
            case MYSQL, MARIADB -> text(source, "gtid");
            case SQLSERVER, DB2 -> text(source, "commit_lsn");
            case MONGODB -> joined(source, "lsid", "txnNumber");
        };
        if (id.isEmpty() && value.get("transaction") instanceof Struct transaction) {
            id = text(transaction, "id");
        }
        if (!id.equals(lastId)) {
            lastId = id;
            lastTransaction = id.isEmpty()
                    ? ""
                    : switch (connector) {
                        case POSTGRESQL, INFORMIX ->
                            id.matches("\\d{1,18}") ? TransactionIds.of(Long.parseLong(id)) : TransactionIds.of(id);
                        case SQLSERVER, DB2 -> TransactionIds.of(id.replace(":", ""));
                        default -> TransactionIds.of(id);
                    };
        }
        return lastTransaction;
    }

    /** Where a database has no schemas, the database's name serves as the schema's. */
    static String schemaOf(Struct source) {
        String schema = text(source, "schema");
        return schema.isEmpty() ? text(source, "db") : schema;
    }

    /** A field as text, which is empty if the field is null or absent. */
    static String text(Struct struct, String name) {
        Field field = struct.schema().field(name);
        Object value = field == null ? null : struct.get(field);
        return value == null ? "" : value.toString();
    }

    private RowWriter open(TableName name, SourceRecord record, Struct source) {
        Map<String, String> attributes = new LinkedHashMap<>();
        attributes.put(TableAttributes.DATABASE, text(source, "db"));
        attributes.put(TableAttributes.SCHEMA, name.schema());
        attributes.put(TableAttributes.TABLE, name.table());
        attributes.put(TableAttributes.VENDOR, connector.vendor);
        return connector == Connector.MONGODB
                ? new DocumentWriter(attributes)
                : new TableWriter(connector, record, keyOnly.contains(name), attributes);
    }

    private void addHeaders(Struct value, Struct source, String micros, Item item) {
        String position = switch (connector) {
            case POSTGRESQL -> text(source, "lsn");
            case MYSQL, MARIADB -> joined(source, "file", "pos", "row");
            case ORACLE -> text(source, source.get("scn") != null ? "scn" : "lcr_position");
            case SQLSERVER, DB2, INFORMIX -> joined(source, "commit_lsn", "change_lsn", "event_serial_no");
            case MONGODB -> source.getInt64("ts_ms") / 1000 + ":" + text(source, "ord");
        };
        String commitMicros = switch (connector) {
            case POSTGRESQL, SQLSERVER -> micros;
            case MYSQL -> source.get("gtid") != null ? micros : "";
            case ORACLE -> micros(source, "commit_ts_ms", 1000);
            case MONGODB -> micros(source, "wallTime", 1000);
            case MARIADB, DB2, INFORMIX -> "";
        };
        addHeader(Q_H_STREAM_POSITION, position, item);
        addHeader(Q_H_TIMESTAMP, micros, item);
        addHeader(Q_H_TRANSACTION_ID, transactionOf(value), item);
        addHeader(Q_H_DB_COMMIT_TIMESTAMP, commitMicros, item);
        addHeader(Q_H_USER, text(source, "user_name"), item);
    }

    private static Operation operation(String op) throws IOException {
        return switch (op) {
            case "c" -> Operation.INSERT;
            case "r" -> Operation.LOAD;
            case "u" -> Operation.UPDATE;
            case "d" -> Operation.DELETE;
            case "t" -> Operation.TRUNCATE;
            default ->
                throw new IOException("The connector sent the unknown operation '" + op + "'. Report this as a bug.");
        };
    }

    private static String micros(Struct source, String name, long microsInUnit) {
        return source.get(name) instanceof Long time && time > 0 ? Long.toString(time * microsInUnit) : "";
    }

    private static String joined(Struct source, String... names) {
        StringJoiner joined = new StringJoiner(":");
        for (String name : names) {
            String part = text(source, name);
            if (!part.isEmpty()) {
                joined.add(part);
            }
        }
        return joined.toString();
    }

    private static void addHeader(ChangeHeader header, String stored, Item item) {
        addUnlessEmpty(header.storedName(), stored, item);
    }

    private static void addUnlessEmpty(String name, String text, Item item) {
        if (!text.isEmpty()) {
            item.attribute(name, text);
        }
    }
}
