package io.headrace.plugins.debezium.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.kit.record.TableAttributes;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Types;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Writes a MongoDB collection's documents, which Debezium gives as extended JSON within a string. */
final class DocumentWriter implements RowWriter {
    private static final String ID = "_id";
    private static final byte[] BEFORE = ChangeHeader.BEFORE.getBytes(UTF_8);

    /** MongoDB bounds a document's size, so the parser need not bound a name's. */
    private static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNameLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private final Map<String, String> attributes;
    private final Item scratch = new Item();

    /** Adds the key to {@code attributes}. */
    DocumentWriter(Map<String, String> attributes) {
        this.attributes = attributes;
        attributes.put(
                TableAttributes.KEY, Documents.write(Map.of(ID, TableAttributes.keyColumn(Types.OTHER, 0, 0, false))));
    }

    @Override
    public Map<String, String> attributes() {
        return attributes;
    }

    @Override
    public boolean fits(SourceRecord record) {
        return true;
    }

    @Override
    public void write(Operation operation, SourceRecord record, SourceRecord old, Item item) throws IOException {
        Struct value = (Struct) record.value();
        String before = value.getString("before");
        String shown = operation == Operation.DELETE ? before : value.getString("after");
        // An update has no document if that was deleted before Debezium looked it up. The delete follows.
        ObjectNode document = shown != null
                ? (ObjectNode) JSON.readTree(shown)
                : JSON.createObjectNode().set(ID, idOf(record));
        if (value.get("updateDescription") instanceof Struct update && update.get("removedFields") != null) {
            // A field that is absent would count as not sent, and keep its old value in a copy.
            update.getArray("removedFields").stream()
                    .map(String::valueOf)
                    .filter(name -> !name.contains(".") && !document.has(name))
                    .forEach(document::putNull);
        }
        write(document, item);
        if (operation == Operation.DELETE) {
            item.attribute(BEFORE, item.value);
        } else if (before != null) {
            write(JSON.readTree(before), scratch.clear());
            item.attribute(BEFORE, scratch.value);
        }
        if (operation == Operation.UPDATE) {
            write(idOf(record), scratch.clear());
            JsonNode id = JSON.readTree(scratch.value.toString());
            String text = id.isTextual() ? id.asText() : scratch.value.toString();
            item.attribute(TableAttributes.KEY_BEFORE + ID, text);
            item.attribute(TableAttributes.KEY_AFTER + ID, text);
        }
    }

    private static JsonNode idOf(SourceRecord record) throws IOException {
        return JSON.readTree(((Struct) record.key()).getString("id"));
    }

    private static void write(JsonNode node, Item item) {
        if (node.isObject()) {
            if (!writeTyped(node, item)) {
                writeMembers(node, item);
            }
        } else if (node.isArray()) {
            int mark = item.mark();
            item.value.append('[');
            for (int i = 0; i < node.size(); i++) {
                item.value.append(i == 0 ? "" : ",");
                item.enter(mark, i);
                write(node.get(i), item);
            }
            item.value.append(']');
            item.leave(mark);
        } else if (node.isTextual()) {
            JsonText.quote(node.textValue(), item.value);
        } else if (node.isFloatingPointNumber()) {
            item.putDouble(node.doubleValue());
        } else {
            item.value.append(node.asText());
        }
    }

    private static void writeMembers(JsonNode map, Item item) {
        int mark = item.mark();
        String separator = "";
        item.value.append('{');
        for (Map.Entry<String, JsonNode> member : map.properties()) {
            JsonText.quote(member.getKey(), item.value.append(separator)).append(':');
            if (!member.getValue().isTextual() && !member.getValue().isInt()) {
                item.enter(mark, Item.step(member.getKey()));
            }
            write(member.getValue(), item);
            separator = ",";
        }
        item.value.append('}');
        item.leave(mark);
    }

    /** Writes a map that stands for a value of one of Headrace's types, and returns false for any other. */
    private static boolean writeTyped(JsonNode map, Item item) {
        String name = map.isEmpty() ? "" : map.fieldNames().next();
        if (!name.startsWith("$") || map.size() != (map.has("$type") ? 2 : 1)) {
            return false;
        }
        JsonNode inner = map.get(name);
        String text = inner.asText();
        if (name.equals("$oid") && inner.isTextual()) {
            JsonText.quote(text, item.value);
        } else if (name.equals("$numberLong")
                && text.matches("-?\\d{1,19}")
                && new BigDecimal(text).toBigInteger().bitLength() < Long.SIZE) {
            item.putWhole(Long.parseLong(text), FieldType.LONG);
        } else if (name.equals("$numberDecimal") && text.matches("-?\\d+(\\.\\d+)?(E[-+]?\\d{1,4})?")) {
            item.value.append(new BigDecimal(text).toPlainString());
            item.type(FieldType.DECIMAL);
        } else if (name.equals("$date") && inner.isIntegralNumber()) {
            item.putMoment(Instant.ofEpochMilli(inner.longValue()));
        } else if (name.equals("$date") && inner.isTextual()) {
            // A key comes in the relaxed form of extended JSON, and a document in the strict form.
            item.putText(text, FieldType.DATETIME);
        } else if (name.equals("$binary") && (inner.isTextual() || inner.has("base64"))) {
            item.putText(inner.isTextual() ? text : inner.get("base64").asText(), FieldType.BYTE_ARRAY);
        } else {
            return false;
        }
        return true;
    }
}
