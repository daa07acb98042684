package io.headrace.plugins.formats.changes;

import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.JournalTime;
import io.headrace.kit.record.TableAttributes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** StreamSets' attributes for a change from Oracle. */
final class Oracle {
    static final String PREFIX = "oracle.cdc.";
    private static final DateTimeFormatter SECONDS_FORM =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final DateTimeFormatter PRECISE_FORM = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private Oracle() {}

    /** Sets those that follow from the change's table and headers. */
    static void describe(Change change) {
        change.attribute(PREFIX + "operation", change.operation.header())
                .attribute(PREFIX + "table", change.attributes.getOrDefault(TableAttributes.TABLE, ""))
                .attribute("schema", change.attributes.getOrDefault(TableAttributes.SCHEMA, ""))
                .attribute(PREFIX + "user", change.headers.getOrDefault(ChangeHeader.Q_H_USER, ""));
        String micros = change.headers.get(ChangeHeader.Q_H_TIMESTAMP);
        if (micros != null) {
            Instant time = new JournalTime().set(Long.parseLong(micros)).instant();
            change.attribute(PREFIX + "timestamp", SECONDS_FORM.format(time))
                    .attribute(PREFIX + "precisionTimestamp", PRECISE_FORM.format(time));
        }
    }
}
