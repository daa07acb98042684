package io.headrace.plugins.formats.sdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.SchemaFormat;
import io.headrace.kit.json.FieldKeys;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.Exact;
import java.io.IOException;
import java.io.PushbackInputStream;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads records with their attributes, types and error details. */
final class SdcDecoder implements Decoder {
    private static final int KRYO_OPENING = 0xA2;
    private static final Pattern FRACTION = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+([eE][-+]?\\d+)?|[eE][-+]?\\d+)");
    private static final List<String> SCHEMAS = List.of(SchemaFormat.AVRO_SCHEMA, SchemaFormat.PARQUET_SCHEMA);
    private static final FieldKeys RECORD = FieldKeys.of(List.of("header", "value"));
    private static final FieldKeys FIELD = FieldKeys.of(List.of("type", "value", "attributes", "sqpath", "dqpath"));
    private static final List<FieldType> TYPES = List.of(FieldType.values());
    private static final FieldKeys TYPE_NAMES =
            FieldKeys.of(TYPES.stream().map(FieldType::name).toList());
    private static final byte[] VALUES = "\"values\"".getBytes(UTF_8);
    private static final byte[] SOURCE_ID = "\"sourceId\"".getBytes(UTF_8);
    private static final byte[] STAGE_CREATOR = "\"stageCreator\"".getBytes(UTF_8);
    private static final byte[] ERROR_CODE = "\"errorCode\"".getBytes(UTF_8);
    private static final int TYPE = 0;
    private static final int VALUE = 1;
    private static final int ATTRIBUTES = 2;
    private static final int SQPATH = 3;

    private static final Map<String, String> ERROR_DETAILS = Stream.concat(
                    Stream.of(ErrorAttribute.values())
                            .map(each -> Map.entry(each.key(), HeaderMap.INTERNAL_PREFIX + each.key())),
                    Stream.of(Map.entry("errorDataCollectorId", ErrorAttribute.COLLECTOR_ID)))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

    /** A longer record is walked without an index of where its maps and lists end. */
    private static final int MAX_INDEXED_BYTES = 32 << 10;

    private static final int[] NO_ENDS = {};

    private final int[] ends = new int[MAX_INDEXED_BYTES];
    private final JsonCursor root = new JsonCursor(2 * JsonCursor.MAX_DEPTH);
    private final long mostAttributes;
    private final Records values;
    private Map<String, String> schemas = Map.of();
    private long count;

    SdcDecoder(Content content, Limits limits) {
        this.mostAttributes = limits.attributeBytes().bytes() / 2;
        Content json = () -> {
            PushbackInputStream in = new PushbackInputStream(content.stream());
            int first = in.read();
            if (first == '{') {
                in.unread(first);
            } else if (first != SdcFormat.OPENING && first >= 0) {
                throw new HeadraceException(
                        ErrorCode.SDC_INVALID,
                        first == KRYO_OPENING
                                ? "This is SDC Record data in Kryo's encoding, which is not read. Have it written in the JSON one."
                                : "This does not open as SDC Record data does. Name its true format.");
            }
            return in;
        };
        // Each level of a value takes two levels of SDC's JSON.
        this.values = new Records(
                        Format.NDJSON,
                        json,
                        ReadOptions.DEFAULTS,
                        Settings.with(limits, "nesting", Math.min(2 * limits.nesting() + 3, 2048)))
                .notingEndsIn(ends);
    }

    @Override
    public boolean next(Item item) throws IOException {
        Item raw = values.next();
        if (raw == null) {
            return false;
        }
        count++;
        item.offset = raw.offset + 1;
        HeadraceException fault = raw.fault;
        try {
            if (fault == null) {
                root.wrap(raw.value.array(), 0, raw.value.length(), Map.of())
                        .knowing(raw.kind == PayloadKind.JSON ? ends : NO_ENDS)
                        .select(RECORD);
                header(required(root, 0), item);
                field(required(root, 1), item);
            }
        } catch (RecordFault | IllegalArgumentException | ArithmeticException | DateTimeException e) {
            fault = new HeadraceException(
                    ErrorCode.SDC_INVALID,
                    "Record " + count + " is not a sound SDC record: "
                            + String.valueOf(e.getMessage())
                                    .replaceFirst("(?s), and the schema.*", "")
                                    .replaceFirst("(?s)has no place.*", "is no part of the format")
                            + ". Mend or remove it.");
        }
        if (fault != null) {
            item.reject(raw.value.array(), 0, raw.value.length(), fault);
        }
        return true;
    }

    private void header(JsonCursor header, Item item) {
        Map<String, String> attributes = new LinkedHashMap<>();
        String sourceId = "";
        String creator = "";
        boolean isError = false;
        for (JsonCursor member = map(header).open().next(); member != null; member = header.next()) {
            if (member.isMap() && member.hasKey(VALUES)) {
                attributes = strings(member);
            } else if (member.isText()) {
                sourceId = member.hasKey(SOURCE_ID) ? member.value().string() : sourceId;
                creator = member.hasKey(STAGE_CREATOR) ? member.value().string() : creator;
                isError |= member.hasKey(ERROR_CODE);
            }
        }
        attributes.keySet().removeIf(name -> name.startsWith(HeaderMap.INTERNAL_PREFIX));
        shareSchemas(attributes, item);
        attributes.forEach(item::attribute);
        if (!sourceId.isEmpty()) {
            item.attribute(RecordView.ORIGIN, sourceId);
            item.attribute(RecordView.CREATOR, creator);
        }
        if (isError) {
            Map<String, String> details = strings(header);
            details.computeIfPresent("errorTimestamp", (name, millis) -> Long.toString(Long.parseLong(millis)));
            ERROR_DETAILS.forEach((name, stored) ->
                    Optional.ofNullable(details.get(name)).ifPresent(value -> item.attribute(stored, value)));
        }
    }

    /** A schema is large and seldom changes, so it is stored once for a run of records. */
    private void shareSchemas(Map<String, String> attributes, Item item) {
        if (attributes.isEmpty()) {
            item.shared = Map.of();
            return;
        }
        Map<String, String> found = new HashMap<>();
        for (String name : SCHEMAS) {
            Optional.ofNullable(attributes.remove(name)).ifPresent(schema -> found.put(name, schema));
        }
        schemas = found.equals(schemas) ? schemas : found;
        item.shared = schemas;
    }

    private void field(JsonCursor field, Item item) {
        map(field).select(FIELD);
        int known = TYPE_NAMES.findValue(required(field, TYPE));
        if (known == FieldKeys.ABSENT) {
            throw new IllegalArgumentException(required(field, TYPE).source() + " is not a type that is read");
        }
        FieldType type = TYPES.get(known);
        JsonCursor listed = field.field(ATTRIBUTES);
        Map<String, String> attributes = listed == null || listed.isNull() ? Map.of() : strings(listed);
        boolean isTime = type == FieldType.TIME || type == FieldType.DATETIME;
        long nanos = isTime && attributes.containsKey(SdcFormat.NANOS)
                ? Long.parseLong(attributes.remove(SdcFormat.NANOS)) % 1_000_000
                : 0;
        attributes.forEach((name, value) -> {
            if (!name.isEmpty() && name.indexOf('\n') < 0) {
                item.fieldAttribute(name, value);
            }
        });
        JsonCursor value = field.field(VALUE);
        if (value == null || value.isNull()) {
            item.putNull(type);
        } else {
            value(type, value, nanos, item);
        }
    }

    private void value(FieldType type, JsonCursor value, long nanos, Item item) {
        switch (type) {
            case MAP, LIST, LIST_MAP -> container(type, value, item);
            case BOOLEAN -> item.value.append(Boolean.toString(Exact.bool(value)));
            case STRING, CHAR -> {
                Exact.text(value, false).writeJson(item.value);
                if (type == FieldType.CHAR) {
                    item.type(type);
                }
            }
            case BYTE -> item.putWhole(Byte.parseByte(digits(value)), type);
            case SHORT -> item.putWhole(Short.parseShort(digits(value)), type);
            case INTEGER -> {
                int fitting = Math.toIntExact(whole(value));
                item.putWhole(fitting, type);
            }
            case LONG -> item.putWhole(whole(value), type);
            case FLOAT -> item.putFloat(Float.parseFloat(digits(value)));
            case DOUBLE -> {
                String text = digits(value);
                if (FRACTION.matcher(text).matches()) { // Copying the text keeps every digit.
                    item.value.append(text);
                } else {
                    item.putDouble(Double.parseDouble(text));
                }
            }
            case DECIMAL -> {
                item.value.append(new Value().set(digits(value)).decimal().toPlainString());
                item.type(type);
            }
            case BYTE_ARRAY ->
                item.putBytes(
                        Base64.getDecoder().decode(Exact.text(value, false).string()));
            case DATE -> date(Exact.whole(value), item);
            case TIME ->
                item.putTime(Math.floorMod(Exact.whole(value), 86_400_000) * 1_000_000L + nanos, 1_000_000_000);
            case DATETIME ->
                item.putMoment(Instant.ofEpochMilli(Exact.whole(value)).plusNanos(nanos));
            case ZONED_DATETIME ->
                item.putTyped(
                        Trees.text(ZonedDateTime.parse(Exact.text(value, false).string())
                                .toOffsetDateTime()),
                        type);
        }
    }

    /** A writer in another zone gives its own midnight, which is no date in UTC. Rather than guess the day, the moment is kept. */
    private static void date(long millis, Item item) {
        if (millis % 86_400_000 == 0) {
            item.putDate(millis / 86_400_000);
        } else {
            item.putMoment(Instant.ofEpochMilli(millis));
        }
    }

    private void container(FieldType type, JsonCursor value, Item item) {
        if (type == FieldType.MAP ? !value.isMap() : !value.isList()) {
            throw new IllegalArgumentException(value.place() + " is not a " + type);
        }
        if (type == FieldType.LIST_MAP) {
            item.type(type);
        }
        int mark = item.mark();
        int empty = item.value.append(type == FieldType.LIST ? '[' : '{').length();
        int index = 0;
        for (JsonCursor member = value.open().next(); member != null; member = value.next()) {
            Trees.separate(item.value, empty);
            if (type == FieldType.LIST) {
                item.enter(mark, index++);
            } else if (type == FieldType.MAP) {
                member.appendKey(item.value).append(':');
                member.appendStep(item.enter(mark));
            } else {
                String key = keyInPath(member);
                JsonText.quote(key, item.value).append(':');
                item.enter(mark, Item.step(key));
            }
            field(member, item);
        }
        item.leave(mark);
        item.value.append(type == FieldType.LIST ? ']' : '}');
    }

    private static String keyInPath(JsonCursor member) {
        map(member).select(FIELD);
        FieldPath path =
                FieldPath.parse(Exact.text(required(member, SQPATH), false).string());
        return path.lastKey()
                .orElseThrow(() -> new IllegalArgumentException(member.place() + " has no key in its sqpath"));
    }

    private Map<String, String> strings(JsonCursor object) {
        Map<String, String> strings = new LinkedHashMap<>();
        for (JsonCursor member = map(object).open().next(); member != null; member = object.next()) {
            if (!member.isNull()) {
                strings.put(member.key(), member.value().stringAsWritten());
            }
            if (strings.size() > mostAttributes) {
                throw new IllegalArgumentException(
                        object.place() + " has more members than limits.attributeBytes has room for");
            }
        }
        return strings;
    }

    private static long whole(JsonCursor number) {
        Value text = number.value();
        return text.kind() == Value.Kind.TEXT && !text.isEmptyText() ? text.whole() : Long.parseLong(digits(number));
    }

    private static String digits(JsonCursor number) {
        return number.value().stringAsWritten();
    }

    private static JsonCursor map(JsonCursor cell) {
        if (!cell.isMap()) {
            throw new IllegalArgumentException(cell.place() + " is not an object");
        }
        return cell;
    }

    private static JsonCursor required(JsonCursor object, int number) {
        JsonCursor member = object.field(number);
        if (member == null) {
            throw new IllegalArgumentException(object.place() + " lacks a part that the format requires");
        }
        return member;
    }
}
