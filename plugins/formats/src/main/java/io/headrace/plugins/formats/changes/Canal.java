package io.headrace.plugins.formats.changes;

import static io.headrace.engine.record.ChangeHeader.Q_H_TIMESTAMP;

import io.headrace.engine.record.Operation;
import java.util.ArrayList;
import java.util.List;

/** Canal's flat messages, each with any number of rows, whose values are strings. */
public final class Canal extends BuiltInEnvelope {
    public Canal() {
        super("canal");
    }

    @Override
    Dialect dialect() {
        return Canal::read;
    }

    static List<? extends Outcome> read(Node message) {
        String type = message.get("type").text();
        if (type.equals("TRUNCATE")) {
            return List.of(describe(new Change(Operation.TRUNCATE, null, null), message));
        }
        if (message.get("isDdl").text().equals("true") || type.equals("QUERY")) {
            return List.of(Outcome.event(Dialect.DDL, message));
        }
        Operation operation = switch (type) {
            case "INSERT" -> Operation.INSERT;
            case "INIT" -> Operation.LOAD;
            case "UPDATE" -> Operation.UPDATE;
            case "DELETE" -> Operation.DELETE;
            default -> throw Dialect.unknown("type", message.get("type"));
        };
        if (!message.get("data").isList()) {
            throw new IllegalArgumentException("its 'data' is no list of rows");
        }
        List<Node> old = message.get("old").elements();
        List<Change> changes = new ArrayList<>();
        for (Node row : message.get("data").elements()) {
            Node changed = changes.size() < old.size() ? old.get(changes.size()) : Node.MISSING;
            changes.add(message.holding(
                    describe(new Change(operation, row.row(), Dialect.overlay(row, changed)), message)));
        }
        return changes;
    }

    private static Change describe(Change change, Node message) {
        return change.table(
                        message.get("database").text(), "", message.get("table").text())
                .keys(message.get("pkNames").texts())
                .header(Q_H_TIMESTAMP, message.get("es"));
    }
}
