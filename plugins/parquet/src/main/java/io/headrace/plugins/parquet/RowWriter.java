package io.headrace.plugins.parquet;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.FieldKeys;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.Exact;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** Hands cells to Parquet by one schema. What does not fit is a {@link RecordFault}. For one thread. */
final class RowWriter extends WriteSupport<JsonCursor> {
    @FunctionalInterface
    private interface FieldWriter {
        void write(JsonCursor cell, RecordConsumer out);
    }

    private final MessageType schema;
    private final boolean inferred;
    private final FieldWriter root;
    private RecordConsumer file = new Discard();

    /** A string of an inferred schema takes any value, as its JSON. */
    RowWriter(MessageType schema, boolean inferred, boolean isWholeRecord) {
        this.schema = schema;
        this.inferred = inferred;
        this.root = isWholeRecord ? field(schema, 0) : fields(schema);
    }

    /** Throws whatever {@link #write} would, and writes nothing. */
    void check(JsonCursor record) {
        root.write(record, new Discard());
    }

    @Override
    @SuppressWarnings("deprecation") // The deprecated method is the abstract one.
    public WriteContext init(Configuration unused) {
        return new WriteContext(schema, Map.of());
    }

    @Override
    public void prepareForWrite(RecordConsumer consumer) {
        file = consumer;
    }

    @Override
    public void write(JsonCursor record) {
        file.startMessage();
        root.write(record, file);
        file.endMessage();
    }

    private FieldWriter fields(GroupType group) {
        FieldKeys keys =
                FieldKeys.of(group.getFields().stream().map(Type::getName).toList());
        FieldWriter[] fields =
                IntStream.range(0, keys.size()).mapToObj(i -> field(group, i)).toArray(FieldWriter[]::new);
        return (cell, out) -> {
            if (out instanceof Discard check) {
                check.count(fields.length); // A missing field takes room too.
            }
            cell.select(keys);
            for (int i = 0; i < fields.length; i++) {
                JsonCursor field = cell.field(i);
                if (field != null) {
                    fields[i].write(field, out);
                } else if (group.getType(i).isRepetition(Type.Repetition.REQUIRED)) {
                    throw cell.lacks(group.getFieldName(i));
                }
            }
        };
    }

    /** A field by its repetition: absent for null, and a value for each element of a list. */
    private FieldWriter field(GroupType group, int index) {
        Type type = group.getType(index);
        FieldWriter value = value(type);
        if (type.isRepetition(Type.Repetition.REPEATED)) {
            FieldWriter each = repeated(type.getName(), index, value, false);
            return (cell, out) -> {
                if (!cell.isNull()) {
                    each.write(cell, out);
                }
            };
        }
        boolean isRequired = type.isRepetition(Type.Repetition.REQUIRED);
        return (cell, out) -> {
            if (!cell.isNull()) {
                out.startField(type.getName(), index);
                value.write(cell, out);
                out.endField(type.getName(), index);
            } else if (isRequired) {
                throw cell.mismatch("a value");
            }
        };
    }

    private static FieldWriter repeated(String name, int index, FieldWriter each, boolean isMap) {
        return (cell, out) -> {
            if (isMap ? !cell.isMap() : !cell.isList()) {
                throw cell.mismatch(isMap ? "a map" : "a list");
            }
            JsonCursor member = cell.open().next();
            if (member != null) {
                out.startField(name, index);
                for (; member != null; member = cell.next()) {
                    each.write(member, out);
                }
                out.endField(name, index);
            }
        };
    }

    private FieldWriter value(Type type) {
        if (type.isPrimitive()) {
            return leaf(type.asPrimitiveType());
        }
        GroupType group = type.asGroupType();
        Nesting nesting = Nesting.of(group);
        return grouped(
                switch (nesting) {
                    case STRUCT -> fields(group);
                    case OLD_LIST -> field(group, 0);
                    case LIST, MAP -> {
                        GroupType each = group.getType(0).asGroupType();
                        boolean isMap = nesting == Nesting.MAP;
                        yield repeated(each.getName(), 0, grouped(isMap ? entry(each) : field(each, 0)), isMap);
                    }
                    case UNION -> inferred ? fields(group) : union(group);
                });
    }

    private static FieldWriter grouped(FieldWriter content) {
        return (cell, out) -> {
            out.startGroup();
            content.write(cell, out);
            out.endGroup();
        };
    }

    private FieldWriter entry(GroupType entry) {
        FieldWriter key = field(entry, 0);
        FieldWriter value = entry.getFieldCount() == 2
                ? field(entry, 1)
                : (cell, out) -> {
                    if (!cell.isNull()) {
                        throw cell.mismatch("null");
                    }
                };
        FieldType keyType =
                entry.getType(0).isPrimitive() ? Leaf.typeOf(entry.getType(0).asPrimitiveType()) : FieldType.STRING;
        boolean isBare =
                keyType.compareTo(FieldType.STRING) < 0; // A boolean or a number, which as a key has been a string.
        JsonCursor keyCell = new JsonCursor();
        TextBuffer json = new TextBuffer();
        return (cell, out) -> {
            String text = cell.key();
            if (isBare && text.matches("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?")) {
                json.clear().append(text);
            } else {
                cell.appendKey(json.clear());
            }
            key.write(keyCell.wrap(json.array(), 0, json.length(), Map.of()), out);
            value.write(cell, out);
        };
    }

    private FieldWriter union(GroupType group) {
        List<FieldWriter> members = IntStream.range(0, group.getFieldCount())
                .mapToObj(i -> field(group, i))
                .toList();
        return (cell, out) -> members.stream()
                .filter(member -> fits(member, cell))
                .findFirst()
                .orElseThrow(() -> cell.mismatch("a type of its union"))
                .write(cell, out);
    }

    private static boolean fits(FieldWriter node, JsonCursor cell) {
        try {
            node.write(cell, new Discard());
            return true;
        } catch (RecordFault doesNot) {
            return false;
        }
    }

    private FieldWriter leaf(PrimitiveType column) {
        return switch (column.getPrimitiveTypeName()) {
            case BOOLEAN -> (cell, out) -> out.addBoolean(Exact.bool(cell));
            case FLOAT -> (cell, out) -> out.addFloat(Exact.single(cell));
            case DOUBLE -> (cell, out) -> out.addDouble(Exact.fraction(cell));
            case INT32 -> {
                ToLongFunction<JsonCursor> number = whole(column, Integer.SIZE);
                yield (cell, out) -> out.addInteger((int) number.applyAsLong(cell));
            }
            case INT64 -> {
                ToLongFunction<JsonCursor> number = whole(column, Long.SIZE);
                yield (cell, out) -> out.addLong(number.applyAsLong(cell));
            }
            case INT96, BINARY, FIXED_LEN_BYTE_ARRAY -> {
                Function<JsonCursor, Binary> bytes = binary(column);
                yield (cell, out) -> out.addBinary(bytes.apply(cell));
            }
        };
    }

    private static ToLongFunction<JsonCursor> whole(PrimitiveType column, int physicalBits) {
        LogicalTypeAnnotation logical = column.getLogicalTypeAnnotation();
        long perSecond = Leaf.perSecond(logical);
        if (logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return cell -> Exact.unscaled(cell, decimal.getPrecision(), decimal.getScale())
                    .longValue();
        }
        int bits = logical instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation whole
                ? whole.getBitWidth()
                : physicalBits;
        boolean isSigned =
                !(logical instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation whole) || whole.isSigned();
        long most = Long.MAX_VALUE >> (Long.SIZE - bits);
        return switch (Leaf.typeOf(column)) {
            case DATE -> Exact::days;
            case TIME -> cell -> Exact.timeOfDay(cell, perSecond);
            case DATETIME -> cell -> Exact.moment(cell, perSecond);
            case DECIMAL -> RowWriter::unsignedLong;
            default -> cell -> Exact.whole(cell, isSigned ? -most - 1 : 0, isSigned ? most : 2 * most + 1);
        };
    }

    private static long unsignedLong(JsonCursor cell) {
        BigInteger number = Exact.unscaled(cell, 20, 0);
        if (number.signum() < 0 || number.bitLength() > Long.SIZE) {
            throw cell.mismatch("an unsigned number of 64 bits");
        }
        return number.longValue();
    }

    private Function<JsonCursor, Binary> binary(PrimitiveType column) {
        LogicalTypeAnnotation logical = column.getLogicalTypeAnnotation();
        int size = column.getPrimitiveTypeName() == PrimitiveTypeName.BINARY ? 0 : column.getTypeLength();
        if (logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return cell -> Binary.fromConstantByteArray(
                    Exact.decimalBytes(cell, decimal.getPrecision(), decimal.getScale(), size));
        }
        if (logical instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation) {
            return cell -> Binary.fromConstantByteArray(Exact.uuid(cell));
        }
        return switch (Leaf.typeOf(column)) {
            case STRING ->
                cell -> {
                    Value text = Exact.text(cell, inferred);
                    return Binary.fromReusedByteArray(
                            text.textBytes(), text.textStart(), text.textEnd() - text.textStart());
                };
            case DATETIME -> RowWriter::oldTimestamp;
            case FLOAT ->
                throw new IllegalArgumentException(
                        column.getName() + " is a FLOAT16, which is not written. Make it a float.");
            default -> cell -> Binary.fromConstantByteArray(Exact.bytes(cell, size));
        };
    }

    private static Binary oldTimestamp(JsonCursor cell) {
        try {
            OffsetDateTime time =
                    Exact.instant(Exact.text(cell, false).string()).atOffset(ZoneOffset.UTC);
            return Binary.fromConstantByteArray(ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                    .order(LITTLE_ENDIAN)
                    .putLong(time.toLocalTime().toNanoOfDay())
                    .putInt(Math.toIntExact(time.toLocalDate().toEpochDay() + Leaf.JULIAN_EPOCH_DAY))
                    .array());
        } catch (DateTimeException | ArithmeticException e) {
            throw cell.mismatch("an ISO 8601 time");
        }
    }
}
