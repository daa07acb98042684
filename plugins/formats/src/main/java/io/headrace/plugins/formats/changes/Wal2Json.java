package io.headrace.plugins.formats.changes;

import static io.headrace.engine.record.ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TRANSACTION_ID;

import io.headrace.engine.record.Operation;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Trees;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The output of wal2json: a whole transaction in version 1, and a row or a mark in version 2. */
public final class Wal2Json extends BuiltInEnvelope implements Dialect {
    private Node begin = Node.MISSING;
    private long begun;

    public Wal2Json() {
        super("wal2json");
    }

    @Override
    Dialect dialect() {
        return new Wal2Json();
    }

    @Override
    public List<Outcome> read(Node message) {
        if (message.get("change").isList()) {
            List<Outcome> changes = message.get("change").elements().stream()
                    .map(change -> first(change, message))
                    .toList();
            return changes.isEmpty() ? List.of(Outcome.marker("empty-transaction")) : changes;
        }
        String action = message.get("action").text();
        if (action.equals("B") || action.equals("C")) {
            begin = action.equals("B") ? message : Node.MISSING;
            begun++;
            return List.of(Outcome.marker(begin.exists() ? "begin" : "commit"));
        }
        return List.of(action.equals("M") ? Outcome.event(MESSAGE, message) : second(message));
    }

    private static Outcome first(Node change, Node transaction) {
        if (change.get("kind").text().equals("message")) {
            return Outcome.event(MESSAGE, change);
        }
        Node old = change.get("oldkeys");
        return transaction.holding(describe(
                        new Change(
                                operation(change, "kind"),
                                zip(
                                        change.get("columnnames").texts(),
                                        change.get("columntypes").texts(),
                                        change.get("columnvalues").elements()),
                                zip(
                                        old.get("keynames").texts(),
                                        old.get("keytypes").texts(),
                                        old.get("keyvalues").elements())),
                        change,
                        transaction)
                .keys(change.get("pk").get("pknames").texts())
                .position(transaction.get("nextlsn")));
    }

    private Change second(Node message) {
        Change change =
                new Change(operation(message, "action"), row(message.get("columns")), row(message.get("identity")));
        describe(change, message, begin).keys(pluck(message.get("pk"), "name")).position(message.get("lsn"));
        change.header(Q_H_TRANSACTION_ID, message.get("xid")).header(Q_H_DB_COMMIT_TIMESTAMP, message.get("timestamp"));
        change.group = begin.exists() ? "transaction " + begun : change.group;
        return change;
    }

    private static Change describe(Change change, Node row, Node transaction) {
        return change.table("", row.get("schema").text(), row.get("table").text())
                .header(Q_H_TRANSACTION_ID, transaction.get("xid"))
                .header(Q_H_DB_COMMIT_TIMESTAMP, transaction.get("timestamp"));
    }

    private static Operation operation(Node message, String member) {
        return switch (message.get(member).text()) {
            case "insert", "I" -> Operation.INSERT;
            case "update", "U" -> Operation.UPDATE;
            case "delete", "D" -> Operation.DELETE;
            case "truncate", "T" -> Operation.TRUNCATE;
            default -> throw Dialect.unknown(member, message.get(member));
        };
    }

    private static @Nullable Map<String, Node> row(Node columns) {
        return zip(
                pluck(columns, "name"),
                pluck(columns, "type"),
                columns.elements().stream().map(column -> column.get("value")).toList());
    }

    private static List<String> pluck(Node list, String member) {
        return list.elements().stream()
                .map(element -> element.get(member).text())
                .toList();
    }

    private static @Nullable Map<String, Node> zip(List<String> names, List<String> types, List<Node> values) {
        if (names.size() != values.size()) {
            throw new IllegalArgumentException("it has " + values.size() + " values for " + names.size() + " columns");
        }
        Map<String, Node> row = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            Node value = values.get(i);
            boolean isBytes = i < types.size() && types.get(i).equals("bytea") && value.isText();
            row.put(
                    names.get(i),
                    isBytes
                            ? Node.ofText(Trees.text(
                                            HexFormat.of().parseHex(value.text().replace("\\x", ""))))
                                    .typed(FieldType.BYTE_ARRAY)
                            : value);
        }
        return row.isEmpty() ? null : row;
    }
}
