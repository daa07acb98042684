package io.headrace.plugins.formats.avro;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.format.RecordBounds;
import io.headrace.kit.json.FieldKeys;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.Exact;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Writes cells by one schema. What does not fit is a {@link RecordFault}. For one thread. */
final class DatumWriter {
    @FunctionalInterface
    private interface ValueWriter {
        void write(JsonCursor cell) throws IOException;
    }

    private final IdentityHashMap<Schema, ValueWriter> records = new IdentityHashMap<>();
    private final TextBuffer datum = new TextBuffer();
    private final BinaryEncoder out = EncoderFactory.get().directBinaryEncoder(datum, null);
    private final boolean inferred;
    private final ValueWriter root;

    /** A string of an inferred schema takes any value, as its JSON. A bad schema is an {@link IllegalArgumentException}. */
    DatumWriter(Schema schema, boolean inferred) {
        this.inferred = inferred;
        if (!inferred) { // An inferred schema is bounded by its shape, and by then no record can be refused.
            datum.limitTo(RecordBounds.WRITTEN);
        }
        this.root = compile(schema);
    }

    /** The encoded value, valid until the next call. */
    TextBuffer write(JsonCursor cell) {
        datum.clear();
        try {
            root.write(cell);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (RecordFault fault) {
            datum.clear();
            throw fault;
        }
        return datum;
    }

    private ValueWriter compile(Schema schema) {
        if (schema.getLogicalType() == null
                && String.valueOf(schema.getProp(LogicalType.LOGICAL_TYPE_PROP))
                        .matches("decimal|date|(local-)?time(stamp)?-(millis|micros)")) {
            throw new IllegalArgumentException("the logical type in " + schema
                    + " does not suit its type, or has a bad precision or scale. Mend it.");
        }
        FieldType type = AvroSchemas.typeOf(schema);
        long perSecond = AvroSchemas.perSecond(schema);
        if (perSecond > 0) {
            return cell -> out.writeLong(
                    type == FieldType.TIME ? Exact.timeOfDay(cell, perSecond) : Exact.moment(cell, perSecond));
        }
        return switch (schema.getType()) {
            case NULL -> DatumWriter::requireNull;
            case BOOLEAN -> cell -> out.writeBoolean(Exact.bool(cell));
            case INT -> cell -> out.writeInt(type == FieldType.DATE ? Exact.days(cell) : Exact.integer(cell));
            case LONG -> cell -> out.writeLong(Exact.whole(cell));
            case FLOAT -> cell -> out.writeFloat(Exact.single(cell));
            case DOUBLE -> cell -> out.writeDouble(Exact.fraction(cell));
            case STRING ->
                cell -> {
                    Value text = Exact.text(cell, inferred);
                    out.writeBytes(text.textBytes(), text.textStart(), text.textEnd() - text.textStart());
                };
            case ENUM ->
                cell -> {
                    String symbol = cell.isText() ? cell.value().string() : "";
                    if (!schema.hasEnumSymbol(symbol)) {
                        throw cell.mismatch("one of " + String.join(", ", schema.getEnumSymbols()));
                    }
                    out.writeEnum(schema.getEnumOrdinal(symbol));
                };
            case BYTES -> cell -> out.writeBytes(bytes(cell, schema, 0));
            case FIXED -> cell -> out.writeFixed(bytes(cell, schema, schema.getFixedSize()));
            case RECORD -> record(schema);
            case ARRAY -> collection(compile(schema.getElementType()), false);
            case MAP -> collection(compile(schema.getValueType()), true);
            case UNION -> union(schema);
        };
    }

    private static void requireNull(JsonCursor cell) {
        if (!cell.isNull()) {
            throw cell.mismatch("null");
        }
    }

    private static byte[] bytes(JsonCursor cell, Schema schema, int size) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return Exact.decimalBytes(cell, decimal.getPrecision(), decimal.getScale(), size);
        }
        return AvroSchemas.isUuid(schema) ? Exact.uuid(cell) : Exact.bytes(cell, size);
    }

    private ValueWriter record(Schema schema) {
        ValueWriter known = records.get(schema);
        if (known != null) {
            return known;
        }
        FieldKeys keys =
                FieldKeys.of(schema.getFields().stream().map(AvroSchemas::keyOf).toList());
        ValueWriter[] fields = new ValueWriter[keys.size()];
        List<Optional<byte[]>> defaults =
                schema.getFields().stream().map(DatumWriter::whenMissing).toList();
        ValueWriter record = cell -> {
            cell.select(keys);
            for (int i = 0; i < fields.length; i++) {
                JsonCursor field = cell.field(i);
                if (field != null) {
                    fields[i].write(field);
                } else if (defaults.get(i).isPresent()) {
                    out.writeFixed(defaults.get(i).get());
                } else {
                    throw cell.lacks(keys.names().get(i));
                }
            }
        };
        records.put(schema, record);
        schema.getFields().forEach(field -> fields[field.pos()] = compile(field.schema()));
        return record;
    }

    private static Optional<byte[]> whenMissing(Schema.Field field) {
        if (!field.hasDefaultValue() && !field.schema().isNullable()) {
            return Optional.empty();
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            Object value = field.hasDefaultValue() ? GenericData.get().getDefaultValue(field) : null;
            new GenericDatumWriter<>(field.schema())
                    .write(value, EncoderFactory.get().directBinaryEncoder(bytes, null));
        } catch (IOException | AvroRuntimeException e) {
            throw new IllegalArgumentException(
                    "the default of " + field.name() + " does not fit its type. Mend it.", e);
        }
        return Optional.of(bytes.toByteArray());
    }

    private ValueWriter collection(ValueWriter element, boolean isMap) {
        return cell -> {
            if (isMap ? !cell.isMap() : !cell.isList()) {
                throw cell.mismatch(isMap ? "a map" : "a list");
            }
            int count = 0;
            for (cell.open(); cell.next() != null; ) {
                count++;
            }
            out.setItemCount(count);
            for (JsonCursor member = cell.open().next(); member != null; member = cell.next()) {
                if (isMap) {
                    out.writeString(member.key());
                }
                element.write(member);
            }
            out.writeArrayEnd();
        };
    }

    /** Takes the first branch of the value's own type that fits, or else the first of any. */
    private ValueWriter union(Schema schema) {
        ValueWriter[] branches = schema.getTypes().stream().map(this::compile).toArray(ValueWriter[]::new);
        List<@Nullable FieldType> types =
                schema.getTypes().stream().map(AvroSchemas::typeOf).toList();
        int nothing = types.indexOf(null);
        if (branches.length == 2 && nothing >= 0) {
            return cell -> {
                int index = cell.isNull() ? nothing : 1 - nothing;
                out.writeIndex(index);
                branches[index].write(cell);
            };
        }
        return cell -> {
            FieldType own = cell.isNull() ? null : cell.isMap() ? FieldType.MAP : cell.type();
            int start = datum.length();
            for (int i = 0; i < 2 * branches.length; i++) {
                int index = i % branches.length;
                if ((types.get(index) == own) == (i < branches.length)) {
                    try {
                        out.writeIndex(index);
                        branches[index].write(cell);
                        return;
                    } catch (RecordFault doesNotFit) {
                        datum.truncate(start);
                    }
                }
            }
            throw cell.mismatch(
                    "one of " + schema.getTypes().stream().map(Schema::getName).collect(Collectors.joining(", ")));
        };
    }
}
