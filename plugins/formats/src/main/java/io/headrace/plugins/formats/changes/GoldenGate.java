package io.headrace.plugins.formats.changes;

import static io.headrace.engine.record.ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TRANSACTION_ID;

import io.headrace.engine.record.Operation;
import java.util.List;

/** The messages of GoldenGate's JSON formatter. */
public final class GoldenGate extends BuiltInEnvelope {
    public GoldenGate() {
        super("goldengate");
    }

    @Override
    List<MessageContent> read(MessageValue message) {
        Operation operation = switch (message.get("op_type").text()) {
            case "I" -> Operation.INSERT;
            case "U" -> Operation.UPDATE;
            case "D" -> Operation.DELETE;
            case "T" -> Operation.TRUNCATE;
            default -> throw unknown("op_type", message.get("op_type"));
        };
        List<String> name = List.of((".." + message.get("table").text()).split("\\.", -1));
        Change change = new Change(
                        operation,
                        message.get("after").row(),
                        message.get("before").row())
                .table(name.get(name.size() - 3), name.get(name.size() - 2), name.get(name.size() - 1))
                .keys(message.get("primary_keys").texts())
                .position(message.get("pos"))
                .header(Q_H_TRANSACTION_ID, message.first("xid", "txid"))
                .header(Q_H_TIMESTAMP, message.get("op_ts"))
                .header(Q_H_DB_COMMIT_TIMESTAMP, message.get("op_ts"));
        Oracle.describe(change);
        return List.of(change.attribute(
                        Oracle.PREFIX + "scn", message.get("csn").text())
                .attribute(Oracle.PREFIX + "xid", message.first("xid", "txid").text()));
    }
}
