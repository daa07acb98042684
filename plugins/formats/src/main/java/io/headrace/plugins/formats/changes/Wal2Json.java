package io.headrace.plugins.formats.changes;

import static io.headrace.engine.record.ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TRANSACTION_ID;

import io.headrace.engine.format.Decoder;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Trees;
import io.headrace.kit.format.EnvelopeOptions;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The output of wal2json: a whole transaction in version 1, and a row or a mark in version 2. */
public final class Wal2Json extends BuiltInEnvelope {
    private MessageValue begin = MessageValue.MISSING;
    private long begun;

    public Wal2Json() {
        super("wal2json");
    }

    /** Version 2 is read with state, so each run of messages gets its own instance. */
    @Override
    public Decoder unwrap(Decoder messages, EnvelopeOptions.Common options) {
        return new Unwrapper(messages, options, new Wal2Json());
    }

    @Override
    List<MessageContent> read(MessageValue message) {
        if (message.get("change").isList()) {
            List<MessageContent> changes = message.get("change").elements().stream()
                    .map(change -> versionOne(change, message))
                    .toList();
            return changes.isEmpty() ? List.of(MessageContent.marker("empty-transaction")) : changes;
        }
        String action = message.get("action").text();
        if (action.equals("B") || action.equals("C")) {
            begin = action.equals("B") ? message : MessageValue.MISSING;
            begun++;
            return List.of(MessageContent.marker(begin.exists() ? "begin" : "commit"));
        }
        return List.of(action.equals("M") ? MessageContent.event(MESSAGE, message) : versionTwo(message));
    }

    private static MessageContent versionOne(MessageValue change, MessageValue transaction) {
        if (change.get("kind").text().equals("message")) {
            return MessageContent.event(MESSAGE, change);
        }
        Change described =
                new Change(operation(change, "kind"), zip(change, "column"), zip(change.get("oldkeys"), "key"));
        return transaction.holding(describe(described, change, transaction)
                .keys(change.get("pk").get("pknames").texts())
                .position(transaction.get("nextlsn")));
    }

    private Change versionTwo(MessageValue message) {
        Change change =
                new Change(operation(message, "action"), row(message.get("columns")), row(message.get("identity")));
        describe(change, message, begin).keys(pluck(message.get("pk"), "name")).position(message.get("lsn"));
        change.header(Q_H_TRANSACTION_ID, message.get("xid")).header(Q_H_DB_COMMIT_TIMESTAMP, message.get("timestamp"));
        change.group = begin.exists() ? "transaction " + begun : change.group;
        return change;
    }

    private static Change describe(Change change, MessageValue row, MessageValue transaction) {
        return change.table("", row.get("schema").text(), row.get("table").text())
                .header(Q_H_TRANSACTION_ID, transaction.get("xid"))
                .header(Q_H_DB_COMMIT_TIMESTAMP, transaction.get("timestamp"));
    }

    private static Operation operation(MessageValue message, String member) {
        return switch (message.get(member).text()) {
            case "insert", "I" -> Operation.INSERT;
            case "update", "U" -> Operation.UPDATE;
            case "delete", "D" -> Operation.DELETE;
            case "truncate", "T" -> Operation.TRUNCATE;
            default -> throw unknown(member, message.get(member));
        };
    }

    private static @Nullable Map<String, MessageValue> row(MessageValue columns) {
        return zip(
                pluck(columns, "name"),
                pluck(columns, "type"),
                columns.elements().stream().map(column -> column.get("value")).toList());
    }

    private static List<String> pluck(MessageValue list, String member) {
        return list.elements().stream()
                .map(element -> element.get(member).text())
                .toList();
    }

    /** Version 1 has a row as three lists, whose names share a prefix. */
    private static @Nullable Map<String, MessageValue> zip(MessageValue lists, String prefix) {
        return zip(
                lists.get(prefix + "names").texts(),
                lists.get(prefix + "types").texts(),
                lists.get(prefix + "values").elements());
    }

    private static @Nullable Map<String, MessageValue> zip(
            List<String> names, List<String> types, List<MessageValue> values) {
        if (names.size() != values.size()) {
            throw new IllegalArgumentException("it has " + values.size() + " values for " + names.size() + " columns");
        }
        Map<String, MessageValue> row = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            MessageValue value = values.get(i);
            boolean isBytes = i < types.size() && types.get(i).equals("bytea") && value.isText();
            row.put(
                    names.get(i),
                    isBytes
                            ? MessageValue.ofText(Trees.text(
                                            HexFormat.of().parseHex(value.text().replace("\\x", ""))))
                                    .typed(FieldType.BYTE_ARRAY)
                            : value);
        }
        return row.isEmpty() ? null : row;
    }
}
