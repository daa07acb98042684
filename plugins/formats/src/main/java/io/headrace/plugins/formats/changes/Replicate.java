package io.headrace.plugins.formats.changes;

import static io.headrace.engine.record.ChangeHeader.Q_H_COMMIT_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_TRANSACTION_ID;

import io.headrace.engine.record.Operation;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Qlik Replicate's JSON messages, with or without their wrapper. */
public final class Replicate extends BuiltInEnvelope {
    public Replicate() {
        super("replicate");
    }

    @Override
    List<MessageContent> read(MessageValue whole) {
        MessageValue message = whole.get("message").isMap() ? whole.get("message") : whole;
        if (whole.get("type").text().equals("MD")
                || message.get("tableStructure").exists()) {
            return List.of(MessageContent.event(DDL, message));
        }
        MessageValue headers = message.get("headers");
        Operation operation = switch (headers.get("operation").text()) {
            case "REFRESH" -> Operation.LOAD;
            case "INSERT" -> Operation.INSERT;
            case "UPDATE" -> Operation.UPDATE;
            case "DELETE" -> Operation.DELETE;
            default -> throw unknown("headers.operation", headers.get("operation"));
        };
        String mask = headers.get("columnMask").text();
        BitSet captured = mask.isEmpty() ? null : BitSet.valueOf(HexFormat.of().parseHex(mask));
        MessageValue named = message.get("table").exists() ? message : headers;
        // A change sequence opens with the commit time, to the hundredth of a second.
        String committed = headers.get("changeSequence")
                .text()
                .replaceFirst(
                        "^(\\d{4})(\\d\\d)(\\d\\d)(\\d\\d)(\\d\\d)(\\d\\d)(\\d\\d)\\d{19}$", "$1-$2-$3T$4:$5:$6.$7");
        return List.of(new Change(
                        operation, row(message.get("data"), captured), row(message.get("beforeData"), captured))
                .table("", named.get("schema").text(), named.get("table").text())
                .position(headers.get("streamPosition"))
                .header(Q_H_TRANSACTION_ID, headers.get("transactionId").unlessEmpty())
                .header(Q_H_TIMESTAMP, headers.get("timestamp"))
                .header(
                        Q_H_COMMIT_TIMESTAMP,
                        committed.contains("T") ? MessageValue.ofText(committed) : MessageValue.MISSING));
    }

    /** A null outside the mask was not captured. */
    private static @Nullable Map<String, MessageValue> row(MessageValue image, @Nullable BitSet captured) {
        Map<String, MessageValue> row = image.row();
        if (row != null && captured != null) {
            Iterator<MessageValue> values = row.values().iterator();
            for (int column = 0; values.hasNext(); column++) {
                if (values.next().isNull() && !captured.get(column)) {
                    values.remove();
                }
            }
        }
        return row;
    }
}
