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
    List<? extends MessageContent> read(MessageValue message) {
        String type = message.get("type").text();
        if (type.equals("TRUNCATE")) {
            return List.of(describe(new Change(Operation.TRUNCATE, null, null), message));
        }
        if (message.get("isDdl").text().equals("true") || type.equals("QUERY")) {
            return List.of(MessageContent.event(DDL, message));
        }
        Operation operation = switch (type) {
            case "INSERT" -> Operation.INSERT;
            case "INIT" -> Operation.LOAD;
            case "UPDATE" -> Operation.UPDATE;
            case "DELETE" -> Operation.DELETE;
            default -> throw unknown("type", message.get("type"));
        };
        if (!message.get("data").isList()) {
            throw new IllegalArgumentException("its 'data' is no list of rows");
        }
        List<MessageValue> old = message.get("old").elements();
        List<Change> changes = new ArrayList<>();
        for (MessageValue row : message.get("data").elements()) {
            MessageValue changed = changes.size() < old.size() ? old.get(changes.size()) : MessageValue.MISSING;
            changes.add(message.holding(describe(new Change(operation, row.row(), overlay(row, changed)), message)));
        }
        return changes;
    }

    private static Change describe(Change change, MessageValue message) {
        return change.table(
                        message.get("database").text(), "", message.get("table").text())
                .keys(message.get("pkNames").texts())
                .header(Q_H_TIMESTAMP, message.get("es"));
    }
}
