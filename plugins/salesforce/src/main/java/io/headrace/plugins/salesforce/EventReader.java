package io.headrace.plugins.salesforce;

import com.google.protobuf.ByteString;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.MessageReader;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.SchemaFormat;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Turns a change event into change records. It decodes the Avro, gives the fields the types that the org describes, and
 * hands the result to the {@code salesforce} envelope.
 */
final class EventReader {
    private static final String HEADER = "ChangeEventHeader";
    private static final Set<String> BITMAPS = Set.of("changedFields", "nulledFields", "diffFields");

    /** A channel has one schema for each object, and gets another whenever an object's fields change. */
    private static final int MAX_SCHEMAS = 256;

    /** {@code columns} holds the fields of each object that has had an event of this schema. */
    private record EventSchema(MessageReader avro, FieldBitmaps bitmaps, Map<String, Map<String, Column>> columns) {}

    private final Map<String, EventSchema> schemas = new HashMap<>();
    private final PubSubApi api;
    private final RestApi rest;
    private final Limits limits;
    private final boolean withAttributes;
    private final MessageReader envelope;
    private Consumer<Item> message = item -> {};

    EventReader(PubSubApi api, RestApi rest, Limits limits, boolean withAttributes) {
        this.api = api;
        this.rest = rest;
        this.limits = limits;
        this.withAttributes = withAttributes;
        this.envelope = new MessageReader(
                Format.JSON,
                ReadOptions.of(Map.of("envelope", "salesforce")),
                limits,
                (bytes, item) -> message.accept(item));
    }

    /** A replay id is opaque. One of eight bytes is shown as the number that Salesforce's other APIs show. */
    static String show(ByteString replayId) {
        return replayId.size() == Long.BYTES
                ? Long.toString(replayId.asReadOnlyByteBuffer().getLong())
                : HexFormat.of().formatHex(replayId.toByteArray());
    }

    /** The event's records, or one bad record, valid until the next call. An event from before {@code sinceMillis} has none. */
    List<Item> read(Subscription.Delivery event, long sinceMillis) throws IOException {
        EventSchema schema = schema(event.schemaId());
        byte[] bytes = event.payload().toByteArray();
        Item decoded = schema.avro().read(bytes, List.of()).get(0);
        if (decoded.fault != null) {
            return List.of(decoded);
        }
        JsonSpan payload = new JsonSpan(decoded.value.array(), 0, decoded.value.length());
        JsonSpan header = payload.get(HEADER);
        JsonSpan committed = header.get("commitTimestamp");
        if (sinceMillis > 0 && committed.isNumber() && committed.value().whole() < sinceMillis) {
            return List.of();
        }
        Map<String, Column> columns = columns(schema, header.get("entityName").text());
        message = item -> {
            String replayId = show(event.replayId());
            item.attribute("salesforce.cdc.replayId", replayId);
            JsonText.quote(replayId, item.value.append("{\"event\":{\"replayId\":"))
                    .append("},\"payload\":");
            item.enter(item.mark(), Item.step("payload"));
            writePayload(payload, schema.bitmaps(), columns, item);
            item.value.append('}');
        };
        return envelope.read(bytes, List.of());
    }

    private void writePayload(JsonSpan payload, FieldBitmaps bitmaps, Map<String, Column> columns, Item item) {
        int mark = item.mark();
        int empty = item.value.append('{').length();
        payload.forEachMember((name, value) -> {
            JsonText.quote(name, Trees.separate(item.value, empty)).append(':');
            Column column = columns.get(name);
            if (name.equals(HEADER)) {
                writeHeader(value, bitmaps, item.value);
            } else if (column == null) {
                value.write(item.value);
            } else {
                item.enter(mark, Item.step(name));
                column.write(value, withAttributes, item);
            }
        });
        item.value.append('}');
    }

    private static void writeHeader(JsonSpan header, FieldBitmaps bitmaps, TextBuffer out) {
        int empty = out.append('{').length();
        header.forEachMember((name, value) -> {
            JsonText.quote(name, Trees.separate(out, empty)).append(':');
            out.append(BITMAPS.contains(name) ? Documents.write(bitmaps.names(value)) : value.source());
        });
        out.append('}');
    }

    private EventSchema schema(String id) throws IOException {
        EventSchema schema = schemas.get(id);
        if (schema == null) {
            String json = api.schema(id);
            MessageReader.BareValueReader values;
            try {
                values = ((SchemaFormat.OfMessages) Format.parse("avro").type())
                        .bareReader(json, ReadOptions.DEFAULTS, limits);
            } catch (IllegalArgumentException e) {
                throw api.refusal("its schema " + id + " cannot be read (" + e.getMessage() + "). Check pubsubUrl.");
            }
            schema = new EventSchema(
                    new MessageReader(
                            Format.JSON, ReadOptions.DEFAULTS, limits, (bytes, item) -> values.read(bytes, 0, item)),
                    new FieldBitmaps(JsonSpan.of(json.strip())),
                    new HashMap<>());
            if (schemas.size() == MAX_SCHEMAS) {
                schemas.clear();
            }
            schemas.put(id, schema);
        }
        return schema;
    }

    /** The schema has dates and times as plain numbers. An object that has since been deleted keeps them so. */
    private Map<String, Column> columns(EventSchema schema, String object) throws IOException {
        Map<String, Column> columns = schema.columns().get(object);
        if (columns == null) {
            Catalog catalog = new Catalog(rest);
            columns = object.matches("\\w+") && catalog.has(object)
                    ? catalog.columns(object).stream().collect(Collectors.toMap(Column::name, column -> column))
                    : Map.of();
            schema.columns().put(object, columns);
        }
        return columns;
    }
}
