package io.headrace.plugins.formats.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Trees;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.record.TransactionIds;
import java.sql.Types;
import java.time.DateTimeException;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One row's change, as a message tells it. */
final class Change implements MessageContent {
    private static final long SECONDS_BELOW = 100_000_000_000L;
    private static final long LAST_MICROS = 253_402_300_799_999_999L;

    final Map<String, String> attributes = new LinkedHashMap<>();
    final Map<ChangeHeader, String> headers = new EnumMap<>(ChangeHeader.class);
    Operation operation;

    /** The row after the change or, of a delete, before it. A column that was not sent is absent. */
    Map<String, MessageValue> row;

    /** Stands in for the row where the value is no map. */
    @Nullable
    MessageValue value;

    @Nullable
    Map<String, MessageValue> before;

    List<String> keys = List.of();

    /** Consecutive changes with the same group belong to one transaction. */
    String group = "";

    /** A delete uses whichever image the message has as both its row and its old row. */
    Change(Operation operation, @Nullable Map<String, MessageValue> after, @Nullable Map<String, MessageValue> before) {
        this.operation = operation;
        this.before = operation == Operation.DELETE && before == null ? after : before;
        Map<String, MessageValue> shown = operation == Operation.DELETE ? this.before : after;
        if (shown == null && operation != Operation.DELETE && operation != Operation.TRUNCATE) {
            throw new IllegalArgumentException("its " + operation.header() + " has no row");
        }
        this.row = shown == null ? Map.of() : shown;
    }

    /** Where a database has no schemas, the database's name serves as the schema's. */
    Change table(String database, String schema, String table) {
        attribute(TableAttributes.DATABASE, database);
        attribute(TableAttributes.SCHEMA, schema.isEmpty() ? database : schema);
        return attribute(TableAttributes.TABLE, table);
    }

    Change attribute(String name, String text) {
        if (!text.isEmpty()) {
            attributes.put(name, text);
        }
        return this;
    }

    /** Sets a header from a field. A null, or a time that cannot be read, leaves the header unchanged. */
    Change header(ChangeHeader header, MessageValue field) {
        if (field.isNull()) {
            return this;
        }
        boolean isId = header == ChangeHeader.Q_H_TRANSACTION_ID;
        return header(header, header.isTime() ? micros(field) : isId ? transactionId(field) : field.text());
    }

    Change header(ChangeHeader header, String stored) {
        if (!stored.isEmpty()) {
            headers.put(header, stored);
            group = header == ChangeHeader.Q_H_TRANSACTION_ID ? stored : group;
        }
        return this;
    }

    /** Sets the transaction id from a field that has this separator between groups of hexadecimal digits. */
    Change transaction(MessageValue id, String separator) {
        return id.isNull()
                ? this
                : header(
                        ChangeHeader.Q_H_TRANSACTION_ID,
                        MessageValue.ofText(id.text().replace(separator, "")));
    }

    /** Joins the parts that are there with colons. */
    Change position(MessageValue... parts) {
        return header(
                ChangeHeader.Q_H_STREAM_POSITION,
                Stream.of(parts)
                        .filter(part -> !part.isNull())
                        .map(MessageValue::text)
                        .collect(Collectors.joining(":")));
    }

    /** Roughly the heap that this change takes beside its message: its own maps, and an entry for each column. */
    long heapBytes() {
        long bytes = 600 + 60L * (row.size() + (before == null ? 0 : before.size()));
        for (Collection<String> texts : List.of(attributes.values(), headers.values(), keys)) {
            for (String text : texts) {
                bytes += 40 + text.length();
            }
        }
        return bytes;
    }

    Change keys(List<String> columns) {
        keys = columns;
        return this;
    }

    @Override
    public void write(Item item) {
        writeRow(item);
        item.attribute(ChangeHeader.Q_H_OPERATION.storedName(), operation.name());
        if (operation != Operation.LOAD) {
            headers.forEach((header, stored) -> item.attribute(header.storedName(), stored));
        }
        if (before != null) {
            item.attribute(ChangeHeader.BEFORE.getBytes(UTF_8), MessageValue.json(before));
        }
        attributes.putIfAbsent(Operation.ATTRIBUTE.toString(), operation.code());
        describeKey();
        attributes.forEach(item::attribute);
    }

    private void writeRow(Item item) {
        if (value != null) {
            value.append(item.value);
            value.note(item);
            return;
        }
        item.value.append('{');
        row.forEach((name, field) -> {
            field.append(JsonText.quote(name, Trees.separate(item.value, 1)).append(':'));
            item.enter(0, Item.step(name));
            field.note(item);
        });
        item.value.append('}');
    }

    private void describeKey() {
        Map<String, Object> described = new LinkedHashMap<>();
        for (String key : keys) {
            MessageValue after = row.getOrDefault(key, MessageValue.MISSING);
            described.put(
                    key,
                    TableAttributes.keyColumn(
                            after.isWhole() ? Types.BIGINT : after.isText() ? Types.VARCHAR : Types.OTHER,
                            0,
                            0,
                            after.isWhole()));
            MessageValue old = before == null ? after : before.getOrDefault(key, after);
            if (operation == Operation.UPDATE && !after.isNull() && !old.isNull()) {
                attributes.put(TableAttributes.KEY_BEFORE + key, old.text());
                attributes.put(TableAttributes.KEY_AFTER + key, after.text());
            }
        }
        if (!keys.isEmpty()) {
            attributes.put(TableAttributes.KEY, Documents.write(described));
        }
    }

    private static String transactionId(MessageValue field) {
        return field.isWhole() ? TransactionIds.of(field.value().whole()) : TransactionIds.of(field.text());
    }

    /** A number's size tells its unit, for any time since 1974. */
    static String micros(MessageValue field) {
        try {
            long micros;
            if (field.text().matches("\\d{1,19}")) {
                long number = Long.parseLong(field.text());
                micros = number < SECONDS_BELOW
                        ? number * 1_000_000
                        : number < SECONDS_BELOW * 1000
                                ? number * 1000
                                : number < SECONDS_BELOW * 1_000_000 ? number : number / 1000;
            } else {
                micros = JournalTime.micros(
                        Trees.instant(field.text().replaceFirst(" ", "T").replaceFirst("(T.*[-+]\\d\\d)$", "$1:00")));
            }
            return micros > 0 && micros <= LAST_MICROS ? Long.toString(micros) : "";
        } catch (DateTimeException | ArithmeticException | NumberFormatException unreadable) {
            return "";
        }
    }
}
