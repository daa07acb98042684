package io.headrace.plugins.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.RecordBounds;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.SchemaFormat;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads one schema's values into items. No length or count in the data is believed beyond the bytes that are there. For one thread. */
final class DatumReader {
    @FunctionalInterface
    private interface ValueReader {
        void read(Item item) throws IOException;
    }

    private final IdentityHashMap<Schema, ValueReader> records = new IdentityHashMap<>();
    private final Map<String, String> shared;
    private final boolean unionIndexes;
    private final Limits limits;
    private final TextBuffer.Bound bound;
    private final int maxDepth;
    private final ValueReader root;
    private BinaryDecoder in = DecoderFactory.get().binaryDecoder(new byte[0], null);
    private byte[] scratch = new byte[256];
    private int blockBytes;
    private int depth;
    private final ValueReader text = this::text;
    private final ValueReader bool = item -> item.value.append(in.readBoolean() ? "true" : "false");
    private final ValueReader integer = item -> item.putWhole(in.readInt(), FieldType.INTEGER);
    private final ValueReader wide = item -> item.putWhole(in.readLong(), FieldType.LONG);
    private final ValueReader fraction = item -> item.putDouble(in.readDouble());

    DatumReader(Schema schema, boolean unionIndexes, Limits limits) {
        this.shared = Map.of(SchemaFormat.AVRO_SCHEMA, schema.toString());
        this.unionIndexes = unionIndexes;
        this.limits = limits;
        this.bound = RecordBounds.read(limits);
        this.maxDepth = Math.min(limits.nesting(), 1000);
        this.root = compile(schema);
    }

    void wrap(byte[] bytes, int start, int end) {
        in = DecoderFactory.get().binaryDecoder(bytes, start, end - start, in);
        blockBytes = end - start;
    }

    boolean isAtEnd() throws IOException {
        return in.isEnd();
    }

    void read(Item item) throws IOException {
        depth = 0;
        root.read(item.limitTo(bound));
        item.shared = shared;
    }

    /** A call of its own for each usual kind lets the JIT compiler inline it, which saves a fifth of the time. */
    @SuppressWarnings("ReferenceEquality") // The usual readers are shared instances.
    private void read(ValueReader node, Item item) throws IOException {
        if (node == text) {
            text.read(item);
        } else if (node == integer) {
            integer.read(item);
        } else if (node == wide) {
            wide.read(item);
        } else if (node == fraction) {
            fraction.read(item);
        } else if (node == bool) {
            bool.read(item);
        } else {
            node.read(item);
        }
    }

    private ValueReader compile(Schema schema) {
        FieldType type = AvroSchemas.typeOf(schema);
        long perSecond = AvroSchemas.perSecond(schema);
        if (perSecond > 0) {
            boolean isLocal = AvroSchemas.isLocal(schema);
            return type == FieldType.TIME
                    ? item -> item.putTime(in.readLong(), perSecond)
                    : item -> item.putMoment(in.readLong(), perSecond, isLocal);
        }
        return switch (schema.getType()) {
            case NULL -> item -> item.putNull(null);
            case BOOLEAN -> bool;
            case INT ->
                switch (requireNonNull(type)) {
                    case DATE -> item -> item.putDate(in.readInt());
                    case INTEGER -> integer;
                    default -> item -> item.putWhole(in.readInt(), type);
                };
            case LONG -> wide;
            case FLOAT -> item -> item.putFloat(in.readFloat());
            case DOUBLE -> fraction;
            case STRING -> type == FieldType.STRING ? text : item -> item.putText(string(), requireNonNull(type));
            case ENUM -> item -> JsonText.quote(schema.getEnumSymbols().get(in.readEnum()), item.value);
            case BYTES, FIXED -> bytes(schema, type);
            case RECORD -> record(schema);
            case ARRAY -> collection(compile(schema.getElementType()), false);
            case MAP -> collection(compile(schema.getValueType()), true);
            case UNION -> union(schema, "");
        };
    }

    private void text(Item item) throws IOException {
        int length = take(in.readLong());
        item.putText(scratch, 0, length);
    }

    private String string() throws IOException {
        int length = take(in.readLong());
        return new String(scratch, 0, length, UTF_8);
    }

    private ValueReader bytes(Schema schema, @Nullable FieldType type) {
        return item -> {
            int length = take(schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : in.readLong());
            if (type == FieldType.DECIMAL && schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
                item.putDecimal(Arrays.copyOf(scratch, length), decimal.getPrecision(), decimal.getScale());
            } else if (type == FieldType.STRING) {
                item.putUuid(scratch);
            } else {
                item.putBytes(Arrays.copyOf(scratch, length));
            }
        };
    }

    private ValueReader record(Schema schema) {
        ValueReader known = records.get(schema);
        if (known != null) {
            return known;
        }
        int count = schema.getFields().size();
        ValueReader[] fields = new ValueReader[count];
        byte[][] openings = new byte[count][];
        byte[][] steps = new byte[count][];
        ValueReader record = item -> {
            int mark = enter(item, '{');
            for (int i = 0; i < count; i++) {
                item.value.append(openings[i], 0, openings[i].length);
                item.enter(mark, steps[i]);
                read(fields[i], item);
            }
            requireRoom(item);
            leave(item, mark, '}');
        };
        records.put(schema, record);
        for (Schema.Field field : schema.getFields()) {
            openings[field.pos()] = Item.opening(AvroSchemas.keyOf(field), field.pos());
            steps[field.pos()] = Item.step(AvroSchemas.keyOf(field));
            fields[field.pos()] = field.schema().isUnion()
                    ? union(field.schema(), FieldPath.stepTo(AvroSchemas.keyOf(field)))
                    : compile(field.schema());
        }
        return record;
    }

    private ValueReader collection(ValueReader element, boolean isMap) {
        return item -> {
            int mark = enter(item, isMap ? '{' : '[');
            int index = 0;
            for (long left = in.readArrayStart(); left > 0; left = left == 1 ? in.arrayNext() : left - 1) {
                if (index++ > 0) {
                    item.value.append(',');
                }
                if (isMap) {
                    String key = string();
                    JsonText.quote(key, item.value).append(':');
                    item.enter(mark, Item.step(key));
                } else {
                    item.enter(mark, index - 1);
                }
                element.read(item);
                requireRoom(item);
            }
            leave(item, mark, isMap ? '}' : ']');
        };
    }

    /** {@code step} is the union's path within its record, or empty if the union is not a record's field. */
    private ValueReader union(Schema schema, String step) {
        byte[][] atTheTop = IntStream.range(0, schema.getTypes().size())
                .mapToObj(index -> Item.unionIndexAt(step, index))
                .toArray(byte[][]::new);
        int topDepth = step.isEmpty() ? -1 : 1;
        List<FieldType> types = schema.getTypes().stream()
                .map(AvroSchemas::typeOf)
                .filter(Objects::nonNull)
                .toList();
        ValueReader nothing = types.size() == 1 && schema.getTypes().stream().anyMatch(AvroSchemas::isLocal)
                ? Item::putLocalNull
                : item -> item.putNull(types.size() == 1 ? types.get(0) : null);
        ValueReader[] branches = schema.getTypes().stream()
                .map(branch -> branch.getType() == Schema.Type.NULL ? nothing : compile(branch))
                .toArray(ValueReader[]::new);
        return item -> {
            int index = in.readIndex();
            ValueReader branch = branches[index];
            if (unionIndexes && depth == topDepth) {
                item.unionIndex(atTheTop[index]);
            } else if (unionIndexes) {
                item.unionIndex(index);
            }
            read(branch, item);
        };
    }

    private int enter(Item item, char opening) {
        if (++depth > maxDepth) {
            throw new HeadraceException(
                    ErrorCode.JSON_TOO_DEEP,
                    "A record is nested deeper than limits.nesting (" + limits.nesting() + "). Flatten it.");
        }
        item.value.append(opening);
        return item.mark();
    }

    private void leave(Item item, int mark, char closing) {
        depth--;
        item.leave(mark);
        item.value.append(closing);
    }

    /** Nulls and empty records take no bytes, so a few bytes can ask for any number of them. */
    private void requireRoom(Item item) {
        if (item.size() > bound.bytes()) {
            throw Records.tooLarge("A record", limits);
        }
    }

    private int take(long length) throws IOException {
        if (length < 0 || length > blockBytes) {
            throw new EOFException();
        }
        scratch = scratch.length < length ? new byte[(int) length] : scratch;
        in.readFixed(scratch, 0, (int) length);
        return (int) length;
    }
}
