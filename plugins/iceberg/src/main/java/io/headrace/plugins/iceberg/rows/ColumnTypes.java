package io.headrace.plugins.iceberg.rows;

import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.Vendor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Chooses a column's type, from its source's type or from a value. The nested fields of such a type have no ids yet. */
public final class ColumnTypes {
    private static final int MAX_PRECISION = 38;

    /** What lies deeper is stored as its JSON text. */
    private static final int MAX_DEPTH = 16;

    private static final Type STRING = Types.StringType.get();

    private ColumnTypes() {}

    /** What no other type of Iceberg's holds in full is a string. */
    public static Type of(SqlType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Types.BooleanType.get();
            case INTEGER ->
                type.size() < Integer.SIZE
                        ? Types.IntegerType.get()
                        : type.size() < Long.SIZE ? Types.LongType.get() : Types.DecimalType.of(type.precision(), 0);
            case DECIMAL -> type.size() == 0 ? STRING : decimal(type.size() - type.scale(), type.scale());
            case FLOAT -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case BYTES -> Types.BinaryType.get();
            case DATE -> Types.DateType.get();
            // MySQL's time runs from -838 to 838 hours.
            case TIME -> type.vendor() == Vendor.MYSQL ? STRING : Types.TimeType.get();
            case DATETIME -> Types.TimestampType.withoutZone();
            case ZONED -> Types.TimestampType.withZone();
            case TEXT, JSON, ARRAY, OTHER -> STRING;
        };
    }

    /** Whether a value is still of its source's type, which a stage may have changed. */
    public static boolean agrees(Type declared, JsonCursor cell) {
        return declared.equals(STRING)
                ? !cell.isBoolean()
                        && (!cell.isNumber()
                                || (cell.notedType() == FieldType.DECIMAL
                                        && !cell.notes().containsKey("precision")))
                : Cells.fits(declared, cell)
                        && !(Cells.isBare(declared) && cell.type() == FieldType.STRING && cell.isText());
    }

    /** A type that holds both this value and those of {@code old}. Null if neither says anything of a type. */
    static @Nullable Type holding(@Nullable Type old, JsonCursor cell, int depth) {
        if (cell.isNull() || (old != null && Cells.fits(old, cell))) {
            return old;
        }
        if (cell.isMap() && (old == null || old.isStructType()) && depth < MAX_DEPTH) {
            Map<String, Types.NestedField> fields = new LinkedHashMap<>();
            Optional.ofNullable(old)
                    .ifPresent(
                            struct -> struct.asStructType().fields().forEach(field -> fields.put(field.name(), field)));
            for (JsonCursor member = cell.open().next(); member != null; member = cell.next()) {
                Types.NestedField known = fields.get(member.key());
                Type type = holding(known == null ? null : known.type(), member, depth + 1);
                if (type != null) {
                    fields.put(
                            member.key(),
                            Types.NestedField.optional(
                                    known == null ? -fields.size() - 1 : known.fieldId(), member.key(), type));
                }
            }
            return fields.isEmpty() ? null : Types.StructType.of(List.copyOf(fields.values()));
        }
        if (cell.isList() && (old == null || old.isListType()) && depth < MAX_DEPTH) {
            Type element = old == null ? null : old.asListType().elementType();
            for (JsonCursor member = cell.open().next(); member != null; member = cell.next()) {
                element = holding(element, member, depth + 1);
            }
            return element == null
                    ? null
                    : Types.ListType.ofOptional(
                            old == null ? -1 : old.asListType().elementId(), element);
        }
        List<Type> choices = old == null
                ? choices(cell)
                : switch (old.typeId()) {
                    case INTEGER -> List.of(Types.LongType.get(), Types.DoubleType.get());
                    case LONG, FLOAT -> List.of(Types.DoubleType.get());
                    case DECIMAL -> List.of(Types.DecimalType.of(MAX_PRECISION, ((Types.DecimalType) old).scale()));
                    default -> List.of();
                };
        return choices.stream()
                .filter(type -> Cells.fits(type, cell))
                .findFirst()
                .orElse(STRING);
    }

    /** The types that suit a value, best first. */
    private static List<Type> choices(JsonCursor cell) {
        return switch (cell.type()) {
            case BOOLEAN -> List.of(Types.BooleanType.get());
            case BYTE, SHORT, INTEGER, LONG -> List.of(Types.LongType.get());
            case FLOAT, DOUBLE -> List.of(Types.DoubleType.get(), decimalFor(cell));
            case DECIMAL -> List.of(decimalFor(cell));
            case BYTE_ARRAY -> List.of(Types.BinaryType.get());
            case DATE -> List.of(Types.DateType.get());
            case TIME -> List.of(Types.TimeType.get());
            case DATETIME ->
                List.of(
                        Trees.hasOffset(cell.text())
                                        && !FieldNotes.NO_ZONE.equals(
                                                cell.notes().get(FieldNotes.ZONE))
                                ? Types.TimestampType.withZone()
                                : Types.TimestampType.withoutZone());
            case ZONED_DATETIME -> List.of(Types.TimestampType.withZone());
            default -> List.of();
        };
    }

    /** A decimal's scale can never grow, so one whose scale is not stated gets half of the digits. */
    private static Type decimalFor(JsonCursor cell) {
        String precision = cell.notes().getOrDefault("precision", "");
        String scale = cell.notes().getOrDefault("scale", "");
        if (precision.matches("[1-9]\\d?") && scale.matches("\\d\\d?")) {
            return decimal(Integer.parseInt(precision) - Integer.parseInt(scale), Integer.parseInt(scale));
        }
        return Stream.of(18, 0)
                .map(places -> decimal(MAX_PRECISION - places, places))
                .filter(type -> Cells.fits(type, cell))
                .findFirst()
                .orElse(STRING);
    }

    private static Type decimal(int wholeDigits, int scale) {
        int precision = Math.max(0, wholeDigits) + Math.max(0, scale);
        return precision > MAX_PRECISION ? STRING : Types.DecimalType.of(precision, Math.max(0, scale));
    }
}
