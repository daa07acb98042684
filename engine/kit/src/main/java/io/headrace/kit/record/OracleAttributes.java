package io.headrace.kit.record;

import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.Operation;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** StreamSets' attributes for a change from Oracle. The receiver gets an empty text for a value that is unknown. */
public final class OracleAttributes {
    public static final String PREFIX = "oracle.cdc.";

    private static final DateTimeFormatter SECONDS_FORM =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final DateTimeFormatter PRECISE_FORM = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private OracleAttributes() {}

    /** Gives those that follow from a change's table and headers. {@code micros} is its stored {@code Q_H_TIMESTAMP}. */
    public static void ofChange(
            Operation operation,
            String schema,
            String table,
            String user,
            @Nullable String micros,
            BiConsumer<String, String> receiver) {
        receiver.accept(PREFIX + "operation", operation.header());
        receiver.accept(PREFIX + "table", table);
        receiver.accept("schema", schema);
        receiver.accept(PREFIX + "user", user);
        if (micros != null) {
            Instant time = new JournalTime().set(Long.parseLong(micros)).instant();
            receiver.accept(PREFIX + "timestamp", SECONDS_FORM.format(time));
            receiver.accept(PREFIX + "precisionTimestamp", PRECISE_FORM.format(time));
        }
    }

    /** Gives those that are fields of Debezium's {@code source} block, which {@code field} looks up by name. */
    public static void ofDebezium(UnaryOperator<String> field, BiConsumer<String, String> receiver) {
        receiver.accept(PREFIX + "query", field.apply("redo_sql"));
        receiver.accept(PREFIX + "rowId", field.apply("row_id"));
        receiver.accept(PREFIX + "RS_ID", field.apply("rs_id"));
        receiver.accept(PREFIX + "scn", field.apply("scn"));
        receiver.accept(PREFIX + "SSN", field.apply("ssn"));
        receiver.accept(PREFIX + "xid", field.apply("txId"));
    }
}
