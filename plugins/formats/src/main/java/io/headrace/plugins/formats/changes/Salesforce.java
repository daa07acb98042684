package io.headrace.plugins.formats.changes;

import static io.headrace.engine.record.ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP;
import static io.headrace.engine.record.ChangeHeader.Q_H_USER;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.record.Operation;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Salesforce's change events, each for any number of records. */
public final class Salesforce extends BuiltInEnvelope {
    private static final String HEADER = "ChangeEventHeader";
    private static final String PREFIX = "salesforce.cdc.";
    private static final String UNSUPPORTED = "5";
    private static final String UNDELETE = "6";
    private static final Pattern BITMAP = Pattern.compile("(?:(\\d{1,4})-)?0x(\\p{XDigit}+)");

    /** Far more than an object has fields. Reading a longer number would take very long. */
    private static final int MAX_BITMAP_DIGITS = 4096;

    public Salesforce() {
        super("salesforce");
    }

    @Override
    List<? extends MessageContent> read(MessageValue whole) {
        MessageValue delivery = whole.get("data").get("payload").isMap() ? whole.get("data") : whole;
        MessageValue message = delivery.get("payload").isMap() ? delivery.get("payload") : delivery;
        MessageValue header = message.get(HEADER);
        String type = header.get("changeType").text();
        List<MessageValue> ids = header.get("recordIds").elements();
        if (type.startsWith("GAP_") || ids.stream().anyMatch(id -> id.text().endsWith("*"))) {
            return List.of(MessageContent.event("salesforce-gap", message));
        }
        Operation operation = switch (type) {
            case "CREATE", "UNDELETE" -> Operation.INSERT;
            case "SNAPSHOT" -> Operation.LOAD;
            case "UPDATE" -> Operation.UPDATE;
            case "DELETE" -> Operation.DELETE;
            default -> throw unknown(HEADER + ".changeType", header.get("changeType"));
        };
        if (ids.isEmpty()) {
            throw new IllegalArgumentException("it has no 'recordIds'");
        }
        Map<String, MessageValue> fields = fields(message, operation);
        List<Change> changes = new ArrayList<>();
        for (MessageValue id : ids) {
            Map<String, MessageValue> row = new LinkedHashMap<>(Map.of("Id", id));
            fields.forEach(row::putIfAbsent);
            changes.add(whole.holding(describe(new Change(operation, row, null), header, delivery)));
        }
        return changes;
    }

    private static Change describe(Change change, MessageValue header, MessageValue delivery) {
        MessageValue replayId = delivery.get("event").get("replayId");
        change.table("", "", header.get("entityName").text())
                .keys(List.of("Id"))
                .position(replayId.isNull() ? header.get("commitNumber") : replayId)
                .transaction(header.get("transactionKey"), "-")
                .header(Q_H_DB_COMMIT_TIMESTAMP, header.get("commitTimestamp"))
                .header(Q_H_USER, header.get("commitUser"))
                .attribute("salesforce.sobjectType", header.get("entityName").text());
        header.members()
                .forEach((name, value) -> change.attribute(
                        PREFIX + name, value.isList() ? String.join(",", value.texts()) : value.text()));
        // A diff in place of a long text must not be written as that text.
        boolean hasDiffs = !header.get("diffFields").elements().isEmpty();
        return change.attribute(
                Operation.ATTRIBUTE.toString(),
                hasDiffs ? UNSUPPORTED : header.get("changeType").text().equals("UNDELETE") ? UNDELETE : "");
    }

    /** Outside a new record, a null stands for a field that was not touched unless the header lists it. */
    private static Map<String, MessageValue> fields(MessageValue message, Operation operation) {
        Map<String, MessageValue> fields = requireNonNull(message.row());
        fields.remove(HEADER);
        if (operation == Operation.UPDATE || operation == Operation.DELETE) {
            Set<String> nulled = names(message, "nulledFields");
            Set<String> touched = names(message, "changedFields");
            touched.addAll(nulled);
            nulled.stream().filter(name -> !name.contains(".")).forEach(name -> fields.put(name, MessageValue.NULL));
            nullParts(nulled, fields);
            fields.entrySet().removeIf(field -> field.getValue().isNull() && !touched.contains(field.getKey()));
            fields.replaceAll((name, value) -> {
                Map<String, MessageValue> parts = value.row();
                if (parts == null) {
                    return value;
                }
                parts.entrySet()
                        .removeIf(part -> part.getValue().isNull() && !touched.contains(name + "." + part.getKey()));
                return MessageValue.ofRow(parts);
            });
        }
        return fields;
    }

    /** A compound field comes as null if its only changes are parts that became null. */
    private static void nullParts(Set<String> nulled, Map<String, MessageValue> fields) {
        Map<String, Map<String, MessageValue>> compounds = new LinkedHashMap<>();
        for (String path : nulled) {
            String[] steps = path.split("\\.", 2);
            MessageValue sent = fields.getOrDefault(steps[0], MessageValue.NULL);
            if (!nulled.contains(steps[0]) && (sent.isNull() || sent.isMap())) {
                compounds
                        .computeIfAbsent(steps[0], unused -> new LinkedHashMap<>(sent.members()))
                        .put(steps[1], MessageValue.NULL);
            }
        }
        compounds.forEach((name, parts) -> fields.put(name, MessageValue.ofRow(parts)));
    }

    /** A bitmap counts the fields in the order of the schema, which a message that was Avro has whole. */
    private static Set<String> names(MessageValue message, String list) {
        Set<String> names = new LinkedHashSet<>();
        List<String> top = List.copyOf(message.members().keySet());
        for (String entry : message.get(HEADER).get(list).texts()) {
            Matcher bitmap = BITMAP.matcher(entry);
            if (!bitmap.matches()) {
                names.add(entry);
                continue;
            }
            String parent = bitmap.group(1) == null ? "" : nth(top, Integer.parseInt(bitmap.group(1)));
            List<String> within = parent.isEmpty()
                    ? top
                    : List.copyOf(message.get(parent).members().keySet());
            if (bitmap.group(2).length() > MAX_BITMAP_DIGITS) {
                throw new IllegalArgumentException("a bitmap in its header has over " + MAX_BITMAP_DIGITS + " digits");
            }
            BigInteger bits = new BigInteger(bitmap.group(2), 16);
            IntStream.range(0, bits.bitLength())
                    .filter(bits::testBit)
                    .forEach(bit -> names.add((parent.isEmpty() ? "" : parent + ".") + nth(within, bit)));
        }
        return names;
    }

    private static String nth(List<String> names, int index) {
        if (index >= names.size()) {
            throw new IllegalArgumentException("its header's bitmaps count fields that it leaves out");
        }
        return names.get(index);
    }
}
