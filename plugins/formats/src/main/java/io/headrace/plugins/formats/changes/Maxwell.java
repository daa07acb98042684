package io.headrace.plugins.formats.changes;

import static io.headrace.engine.record.ChangeHeader.Q_H_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TRANSACTION_ID;

import io.headrace.engine.record.Operation;
import java.util.List;

/** Maxwell's messages, each one row. */
public final class Maxwell extends BuiltInEnvelope {
    public Maxwell() {
        super("maxwell");
    }

    @Override
    List<MessageContent> read(MessageValue message) {
        String type = message.get("type").text();
        if (type.startsWith("table-") || type.startsWith("database-")) {
            return List.of(MessageContent.event(DDL, message));
        }
        if (type.equals("bootstrap-start") || type.equals("bootstrap-complete")) {
            return List.of(MessageContent.marker("control"));
        }
        Operation operation = switch (type) {
            case "insert" -> Operation.INSERT;
            case "bootstrap-insert" -> Operation.LOAD;
            case "update" -> Operation.UPDATE;
            case "delete" -> Operation.DELETE;
            default -> throw unknown("type", message.get("type"));
        };
        return List.of(new Change(
                        operation, message.get("data").row(), overlay(message.get("data"), message.get("old")))
                .table(message.get("database").text(), "", message.get("table").text())
                .keys(message.get("primary_key_columns").texts())
                .position(
                        message.first("position", "gtid"),
                        message.first("position", "gtid").exists() ? message.get("xoffset") : MessageValue.MISSING)
                .header(Q_H_TRANSACTION_ID, message.get("xid"))
                .header(Q_H_TIMESTAMP, message.get("ts")));
    }
}
