package io.headrace.plugins.formats.sdc;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.InternalAttribute;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.Exact;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Spools each record as a line. */
final class SdcEncoder implements Encoder {
    private static final Layout LAYOUT = Layout.of(true);

    private final JsonCursor root = new JsonCursor();

    /** The current field's path in its two spellings, escaped for JSON. */
    private final TextBuffer singleQuoted = new TextBuffer();

    private final TextBuffer doubleQuoted = new TextBuffer();
    private final TextBuffer scratch = new TextBuffer();

    @Override
    public Layout encode(FlowRecord record, TextBuffer out) {
        out.append("{\"header\":{");
        for (InternalAttribute attribute : InternalAttribute.values()) {
            member(attribute.key(), attribute.of(record), out);
        }
        out.append("\"raw\":null,\"rawMimeType\":null,\"errorPipelineName\":null,\"errorJobName\":null,");
        member("errorDataCollectorId", record.ownHeaders().get(ErrorAttribute.COLLECTOR_ID), out);
        for (ErrorAttribute attribute : ErrorAttribute.values()) {
            if (attribute == ErrorAttribute.TIMESTAMP) {
                out.append("\"errorTimestamp\":")
                        .append(requireNonNullElse(attribute.of(record), "0"))
                        .append(',');
            } else {
                member(attribute.key(), attribute.of(record), out);
            }
        }
        HeaderMap own = record.ownHeaders();
        int empty = out.append("\"values\":{").length();
        values(record.sharedHeaders(), own, empty, out);
        values(own, null, empty, out);
        singleQuoted.clear();
        doubleQuoted.clear();
        field(root.wrap(record.fields()), out.append("}},\"value\":"));
        out.append("}\n");
        return LAYOUT;
    }

    private void values(HeaderMap map, @Nullable HeaderMap overlay, int empty, TextBuffer out) {
        for (map.rewind(); map.next(); ) {
            if (!map.isInternal()
                    && (overlay == null || !overlay.find(map.bytes(), map.nameOffset(), map.nameLength()))) {
                scratch.clear()
                        .append(map.bytes(), map.nameOffset(), map.nameLength())
                        .append(map.bytes(), map.valueOffset(), map.valueLength());
                JsonText.quote(scratch.array(), 0, map.nameLength(), Trees.separate(out, empty))
                        .append(':');
                JsonText.quote(scratch.array(), map.nameLength(), scratch.length(), out);
            }
        }
    }

    private void field(JsonCursor cell, TextBuffer out) {
        FieldType type = cell.type();
        Map<String, String> attributes = cell.notes();
        out.append("{\"type\":\"").append(type.name()).append("\",\"value\":");
        if (cell.isMap() || cell.isList()) {
            container(cell, type == FieldType.MAP, out);
        } else if (cell.isNumber() && type != FieldType.BYTE && type != FieldType.SHORT) {
            out.append('"').append(cell.json(), cell.start(), cell.end()).append('"');
        } else if (cell.isText() && (type == FieldType.DATE || type == FieldType.TIME || type == FieldType.DATETIME)) {
            attributes = new LinkedHashMap<>(attributes);
            time(cell, type, attributes, out);
        } else {
            out.append(cell.json(), cell.start(), cell.end());
        }
        if (attributes.size() > (attributes.containsKey("") ? 1 : 0)) {
            int empty = out.append(",\"attributes\":{").length();
            attributes.forEach((name, value) -> {
                if (!name.isEmpty()) {
                    JsonText.quote(
                            value,
                            JsonText.quote(name, Trees.separate(out, empty)).append(':'));
                }
            });
            out.append('}');
        }
        out.append(",\"sqpath\":\"")
                .append(singleQuoted)
                .append("\",\"dqpath\":\"")
                .append(doubleQuoted)
                .append("\"}");
    }

    private void container(JsonCursor cell, boolean asObject, TextBuffer out) {
        int single = singleQuoted.length();
        int dual = doubleQuoted.length();
        int empty = out.append(asObject ? '{' : '[').length();
        int index = 0;
        for (JsonCursor member = cell.open().next(); member != null; member = cell.next()) {
            Trees.separate(out, empty);
            if (cell.isMap()) {
                enter(member.key());
                if (asObject) {
                    member.appendKey(out).append(':');
                }
            } else {
                singleQuoted.append('[').appendWhole(index, 0).append(']');
                doubleQuoted.append('[').appendWhole(index++, 0).append(']');
            }
            field(member, out);
            singleQuoted.truncate(single);
            doubleQuoted.truncate(dual);
        }
        out.append(asObject ? '}' : ']');
    }

    private void enter(String key) {
        String step = FieldPath.stepTo(key);
        if (step.charAt(1) != '\'') {
            singleQuoted.append(step);
            doubleQuoted.append(step);
            return;
        }
        JsonText.quote(step, scratch.clear());
        singleQuoted.append(scratch.array(), 1, scratch.length() - 1);
        JsonText.quote("/\"" + key.replace("\\", "\\\\").replace("\"", "\\\"") + "\"", scratch.clear());
        doubleQuoted.append(scratch.array(), 1, scratch.length() - 1);
    }

    private static void time(JsonCursor cell, FieldType type, Map<String, String> attributes, TextBuffer out) {
        try {
            String text = cell.value().string();
            Instant moment = type == FieldType.DATETIME
                    ? Exact.instant(text)
                    : (type == FieldType.DATE
                                    ? LocalDate.parse(text).atStartOfDay()
                                    : LocalTime.parse(text).atDate(LocalDate.EPOCH))
                            .toInstant(ZoneOffset.UTC);
            out.appendWhole(moment.toEpochMilli(), 0);
            attributes.remove(SdcFormat.NANOS);
            if (type == FieldType.DATETIME && !Trees.hasOffset(text)) {
                attributes.put(FieldNotes.ZONE, FieldNotes.NO_ZONE);
            }
            int nanos = moment.get(ChronoField.NANO_OF_SECOND) % 1_000_000;
            if (nanos != 0) {
                attributes.put(SdcFormat.NANOS, Integer.toString(nanos));
            }
        } catch (ArithmeticException | DateTimeException e) {
            throw cell.mismatch("a time that fits 64 bits of milliseconds");
        }
    }

    private static void member(String name, @Nullable String value, TextBuffer out) {
        out.append('"').append(name).append("\":");
        (value == null ? out.append("null") : JsonText.quote(value, out)).append(',');
    }
}
