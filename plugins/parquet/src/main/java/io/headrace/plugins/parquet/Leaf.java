package io.headrace.plugins.parquet;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.FieldType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Puts one column's values into items, by its logical type. */
final class Leaf extends PrimitiveConverter {
    /** The day that old timestamps count as 1970-01-01. */
    static final long JULIAN_EPOCH_DAY = 2_440_588;

    private static final int MAX_PRECISION = 1000;

    private final Supplier<Item> next;
    private final FieldType type;
    private final @Nullable LogicalTypeAnnotation logical;
    private final long perSecond;
    private final boolean isUnsigned;
    private final boolean isText;
    private final boolean isLocal;
    private @Nullable Dictionary dictionary;
    private byte[][] quoted = {};

    /** {@code next} gives the item, ready for a value. */
    Leaf(PrimitiveType column, FieldType type, Supplier<Item> next) {
        this.next = next;
        this.type = type;
        this.logical = column.getLogicalTypeAnnotation();
        this.perSecond = perSecond(logical);
        this.isLocal = isLocal(column);
        this.isText = type == FieldType.STRING && !(logical instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation);
        this.isUnsigned = logical instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation whole && !whole.isSigned();
    }

    static FieldType typeOf(PrimitiveType column) {
        LogicalTypeAnnotation logical = column.getLogicalTypeAnnotation();
        if (logical instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation whole) {
            int bits = whole.isSigned() ? whole.getBitWidth() : 2 * whole.getBitWidth();
            return bits == 8
                    ? FieldType.BYTE
                    : bits == 16
                            ? FieldType.SHORT
                            : bits == 32 ? FieldType.INTEGER : bits == 64 ? FieldType.LONG : FieldType.DECIMAL;
        }
        if (logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal
                && decimal.getPrecision() <= MAX_PRECISION) {
            return FieldType.DECIMAL;
        }
        return switch (logical == null ? "" : logical.toString().replaceFirst("\\(.*", "")) {
            case "STRING", "ENUM", "JSON", "UUID" -> FieldType.STRING;
            case "DATE" -> FieldType.DATE;
            case "TIME" -> FieldType.TIME;
            case "TIMESTAMP" -> FieldType.DATETIME;
            case "FLOAT16" -> FieldType.FLOAT;
            default ->
                switch (column.getPrimitiveTypeName()) {
                    case BOOLEAN -> FieldType.BOOLEAN;
                    case INT32 -> FieldType.INTEGER;
                    case INT64 -> FieldType.LONG;
                    case INT96 -> FieldType.DATETIME;
                    case FLOAT -> FieldType.FLOAT;
                    case DOUBLE -> FieldType.DOUBLE;
                    case BINARY, FIXED_LEN_BYTE_ARRAY -> FieldType.BYTE_ARRAY;
                };
        };
    }

    /** Whether the column holds dates and times without a zone. */
    static boolean isLocal(Type column) {
        return column.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time
                && !time.isAdjustedToUTC();
    }

    /** For a time, how many of its units make a second, and otherwise 0. */
    static long perSecond(@Nullable LogicalTypeAnnotation logical) {
        String text = String.valueOf(logical);
        return text.contains("MILLIS")
                ? 1000
                : text.contains("MICROS") ? 1_000_000 : text.contains("NANOS") ? 1_000_000_000 : 0;
    }

    @Override
    public boolean hasDictionarySupport() {
        return isText;
    }

    @Override
    public void setDictionary(Dictionary words) {
        dictionary = words;
        quoted = new byte[words.getMaxId() + 1][];
    }

    /** A word that has been seen to need nothing but quotes is copied from then on. */
    @Override
    public void addValueFromDictionary(int id) {
        byte[] known = quoted[id];
        if (known != null) {
            next.get().value.append(known, 0, known.length);
            return;
        }
        byte[] text = requireNonNull(dictionary).decodeToBinary(id).getBytesUnsafe();
        Item item = next.get();
        int start = item.value.length();
        long size = item.size();
        item.putText(text, 0, text.length);
        if (item.size() - size == text.length + 2L) {
            quoted[id] = Arrays.copyOfRange(item.value.array(), start, item.value.length());
        }
    }

    @Override
    public void addBoolean(boolean value) {
        next.get().value.append(value ? "true" : "false");
    }

    @Override
    public void addInt(int value) {
        addLong(isUnsigned ? Integer.toUnsignedLong(value) : value);
    }

    @Override
    public void addLong(long value) {
        Item item = next.get();
        switch (type) {
            case DATE -> item.putDate(value);
            case TIME -> item.putTime(value, perSecond);
            case DATETIME -> item.putMoment(value, perSecond, isLocal);
            case DECIMAL -> {
                if (logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
                    item.putDecimal(BigDecimal.valueOf(value, decimal.getScale()), decimal.getPrecision());
                } else {
                    item.putDecimal(new BigDecimal(Long.toUnsignedString(value)), 20);
                }
            }
            default -> item.putWhole(value, type);
        }
    }

    @Override
    public void addFloat(float value) {
        next.get().putFloat(value);
    }

    @Override
    public void addDouble(double value) {
        next.get().putDouble(value);
    }

    @Override
    public void addBinary(Binary value) {
        Item item = next.get();
        if (isText) {
            ByteBuffer text = value.toByteBuffer();
            if (text.hasArray()) {
                item.putText(text.array(), text.arrayOffset() + text.position(), text.arrayOffset() + text.limit());
                return;
            }
        }
        byte[] bytes = value.getBytesUnsafe();
        if (logical instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation) {
            item.putUuid(bytes);
        } else if (isText) {
            item.putText(bytes, 0, bytes.length);
        } else if (type == FieldType.DECIMAL
                && logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            item.putDecimal(bytes, decimal.getPrecision(), decimal.getScale());
        } else if (type == FieldType.DATETIME) {
            ByteBuffer old = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
            item.putMoment(Instant.ofEpochSecond((old.getInt(Long.BYTES) - JULIAN_EPOCH_DAY) * 86_400, old.getLong(0)));
        } else if (type == FieldType.FLOAT) {
            item.putFloat(half(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getShort()));
        } else if (type == FieldType.BYTE_ARRAY) {
            item.putBytes(bytes);
        } else {
            item.putText(new String(bytes, UTF_8), type);
        }
    }

    private static float half(short bits) {
        int exponent = (bits >> 10) & 0x1F;
        int fraction = bits & 0x3FF;
        float size = exponent == 0x1F
                ? (fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN)
                : Math.scalb((float) (exponent == 0 ? 2 * fraction : 0x400 + fraction), exponent - 25);
        return bits < 0 ? -size : size;
    }
}
