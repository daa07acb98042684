package io.headrace.plugins.formats.changes;

import static io.headrace.engine.record.ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TRANSACTION_ID;
import static io.headrace.engine.record.ChangeHeader.Q_H_USER;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.record.Operation;
import io.headrace.kit.record.OracleAttributes;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Debezium's messages, with or without their schema, and also as its unwrap transform flattens them. */
public final class Debezium extends BuiltInEnvelope {
    private static final Set<String> SNAPSHOT =
            Set.of("true", "first", "first_in_data_collection", "last_in_data_collection", "last", "incremental");

    public Debezium() {
        super("debezium");
    }

    @Override
    List<MessageContent> read(MessageValue whole) {
        boolean isWrapped = whole.get("payload").exists()
                && !whole.get("op").exists()
                && !whole.get("__op").exists();
        MessageValue message = isWrapped ? whole.get("payload") : whole;
        MessageValue schema = isWrapped ? whole.get("schema") : MessageValue.MISSING;
        MessageValue source = message.get("source");
        if (message.isNull()) {
            return List.of(MessageContent.marker("tombstone"));
        }
        if (message.get("__op").exists() || message.get("__deleted").exists()) {
            return List.of(flattened(message, schema));
        }
        if (message.get("op").isNull()) {
            return List.of(notice(message));
        }
        if (message.get("op").text().equals("m")) {
            return List.of(MessageContent.event(MESSAGE, message));
        }
        Operation operation = operation(message.get("op"));
        Change change = new Change(
                operation == Operation.INSERT
                                && SNAPSHOT.contains(source.get("snapshot").text())
                        ? Operation.LOAD
                        : operation,
                ConnectValues.row(message.get("after"), ConnectValues.field(schema, "after")),
                ConnectValues.row(message.get("before"), ConnectValues.field(schema, "before")));
        // IBM i names its table only in the schema, which is called server.library.table.Envelope.
        List<String> named = List.of(("..." + schema.get("name").text()).split("\\.", -1));
        String table = source.first("table", "collection").text();
        if (table.isEmpty()) {
            change.table("", named.get(named.size() - 3), named.get(named.size() - 2));
        } else {
            change.table(
                    source.first("db", "keyspace").text(), source.get("schema").text(), table);
        }
        change.header(Q_H_TIMESTAMP, source.first("ts_us", "ts_ms"));
        describe(change, source);
        if (!change.headers.containsKey(Q_H_TRANSACTION_ID)) {
            change.header(Q_H_TRANSACTION_ID, message.get("transaction").get("id"));
        }
        return List.of(change);
    }

    private static Operation operation(MessageValue op) {
        return switch (op.text()) {
            case "c" -> Operation.INSERT;
            case "r" -> Operation.LOAD;
            case "u" -> Operation.UPDATE;
            case "d" -> Operation.DELETE;
            case "t" -> Operation.TRUNCATE;
            default -> throw unknown("op", op);
        };
    }

    private static MessageContent notice(MessageValue message) {
        if (message.get("ddl").exists() || message.get("tableChanges").exists()) {
            return MessageContent.event(DDL, message);
        }
        if (message.members().keySet().equals(Set.of("ts_ms"))) {
            return MessageContent.marker("heartbeat");
        }
        return switch (message.get("status").text()) {
            case "BEGIN" -> MessageContent.marker("begin");
            case "END" -> MessageContent.marker("commit");
            default -> throw unknown("op", MessageValue.MISSING);
        };
    }

    private static Change flattened(MessageValue message, MessageValue schema) {
        Map<String, MessageValue> row = requireNonNull(ConnectValues.row(message, schema));
        row.keySet().removeIf(name -> name.startsWith("__"));
        // Without __op, an update cannot be told from an insert. Targets apply the two alike.
        Operation operation = message.get("__deleted").text().equals("true")
                ? Operation.DELETE
                : message.get("__op").isNull() ? Operation.INSERT : operation(message.get("__op"));
        return new Change(operation, row, null)
                .table(
                        message.first("__db", "__source_db").text(),
                        message.first("__schema", "__source_schema").text(),
                        message.first("__table", "__source_table").text())
                .header(Q_H_TIMESTAMP, message.get("__source_ts_ms"))
                .position(message.first("__lsn", "__source_lsn"));
    }

    private static void describe(Change change, MessageValue source) {
        MessageValue time = source.first("ts_us", "ts_ms");
        MessageValue id = source.get("txId");
        switch (source.get("connector").text()) {
            case "postgresql" ->
                change.position(source.get("lsn"))
                        .header(Q_H_TRANSACTION_ID, id)
                        .header(Q_H_DB_COMMIT_TIMESTAMP, time);
            case "mysql", "mariadb" ->
                change.position(source.get("file"), source.get("pos"), source.get("row"))
                        .header(Q_H_TRANSACTION_ID, source.get("gtid"));
            case "oracle" -> describeOracle(change, source);
            case "sqlserver" -> describeByCommit(change, source).header(Q_H_DB_COMMIT_TIMESTAMP, time);
            case "db2" -> describeByCommit(change, source);
            case "informix" ->
                describeByCommit(change, source)
                        .header(
                                Q_H_TRANSACTION_ID,
                                id.text().matches("[1-9]\\d{0,17}") ? MessageValue.parse(id.text()) : id);
            case "ibmi" ->
                change.position(source.get("receiver_library"), source.get("receiver"), source.get("sequence"));
            default ->
                change.position(source.first("lsn", "scn", "vgtid", "pos", "position", "ord"))
                        .header(Q_H_TRANSACTION_ID, id);
        }
    }

    private static Change describeByCommit(Change change, MessageValue source) {
        return change.position(source.get("commit_lsn"), source.get("change_lsn"), source.get("event_serial_no"))
                .transaction(source.get("commit_lsn"), ":");
    }

    private static void describeOracle(Change change, MessageValue source) {
        change.position(source.first("scn", "lcr_position"))
                .header(Q_H_TRANSACTION_ID, source.get("txId"))
                .header(Q_H_DB_COMMIT_TIMESTAMP, source.get("commit_ts_ms"))
                .header(Q_H_USER, source.get("user_name"));
        Oracle.describe(change);
        OracleAttributes.ofDebezium(name -> source.get(name).text(), change::attribute);
    }
}
