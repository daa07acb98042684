package io.headrace.plugins.formats.changes;

import static io.headrace.engine.record.ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TRANSACTION_ID;

import io.headrace.engine.record.Operation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What AWS DMS writes to Kafka and Kinesis. */
public final class Dms extends BuiltInEnvelope {
    private static final String BEFORE_PREFIX = "BI_";

    public Dms() {
        super("dms");
    }

    @Override
    List<MessageContent> read(MessageValue message) {
        MessageValue metadata = message.get("metadata");
        String named = metadata.get("operation").text();
        if (metadata.get("record-type").text().equals("control") && !named.equals("truncate-table")) {
            return List.of(MessageContent.event(DDL, message));
        }
        Operation operation = switch (named) {
            case "load" -> Operation.LOAD;
            case "insert" -> Operation.INSERT;
            case "update" -> Operation.UPDATE;
            case "delete" -> Operation.DELETE;
            case "truncate-table" -> Operation.TRUNCATE;
            default -> throw unknown("metadata.operation", metadata.get("operation"));
        };
        Map<String, MessageValue> row = message.get("data").row();
        Map<String, MessageValue> before = new LinkedHashMap<>();
        // The user names the member that holds the before image, so it is whichever other map there is.
        message.members()
                .forEach((name, member) -> before.putAll(
                        Set.of("data", "metadata", "control").contains(name) ? Map.of() : member.members()));
        message.get("data").members().forEach((name, value) -> {
            String column = name.replaceFirst("^" + BEFORE_PREFIX, "");
            if (row != null && !column.equals(name) && (operation == Operation.UPDATE || row.containsKey(column))) {
                row.remove(name);
                before.put(column, value);
            }
        });
        return List.of(new Change(operation, row, before.isEmpty() || operation != Operation.UPDATE ? null : before)
                .table(
                        "",
                        metadata.get("schema-name").text(),
                        metadata.get("table-name").text())
                .position(metadata.get("stream-position"))
                .header(Q_H_TRANSACTION_ID, metadata.get("transaction-id"))
                .header(Q_H_DB_COMMIT_TIMESTAMP, metadata.get("commit-timestamp")));
    }
}
