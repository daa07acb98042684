package io.headrace.plugins.iceberg.rows;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.kit.json.JsonCursor;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The columns that a table must gain or change to take a record. */
public final class SchemaChange {
    /** Keys that are really data would make a column each, and a Parquet writer takes memory for every column. */
    private static final int MAX_COLUMNS = 2000;

    /** New columns, and those that Iceberg can widen in place. Each is listed by its field's name, with its new type. */
    public final Map<String, Type> grown = new LinkedHashMap<>();

    /** Columns that need a type to which Iceberg cannot change them. */
    public final Map<String, Type> retyped = new LinkedHashMap<>();

    private final Columns columns;

    public SchemaChange(Columns columns) {
        this.columns = columns;
    }

    /** Asks for a column that holds all values of a type. */
    public void need(String name, Type type) {
        Types.NestedField old = columns.field(name);
        if (old == null || (!isWidening(type, old.type()) && isWidening(old.type(), type))) {
            grown.put(name, type);
        } else if (!isWidening(type, old.type())) {
            retyped.put(name, type);
        }
    }

    /** Asks for columns that hold a record's fields. {@code declared} gives a field's type, or null to go by its value. */
    public void need(JsonCursor record, Function<JsonCursor, @Nullable Type> declared) {
        if (!record.isMap()) {
            throw JsonCursor.notAMap();
        }
        for (JsonCursor field = record.open().next(); field != null; field = record.next()) {
            Types.NestedField old = columns.field(field.key());
            Type type = declared.apply(field);
            if (type == null) {
                type = ColumnTypes.holding(old == null ? null : old.type(), field, 0);
            }
            if (type != null) {
                need(field.key(), type);
            }
        }
    }

    /** The schema with the {@link #grown} columns, with ids of its own. It fails if readers could not use such a table. */
    public Schema result(PartitionSpec spec) {
        List<Types.NestedField> fields = new ArrayList<>(columns.schema.columns());
        grown.forEach((name, type) -> {
            int index = columns.indexOf(name);
            if (index >= 0) {
                fields.set(
                        index,
                        Types.NestedField.from(fields.get(index)).ofType(type).build());
            } else if (name.endsWith(Columns.SUCCESSOR)
                    || spec.fields().stream().anyMatch(field -> field.name().equals(name))) {
                throw new RecordFault(
                        "COLUMN_NAME_INVALID",
                        "The table needs the name " + Names.quote(name) + " for itself. Rename the field.");
            } else {
                fields.add(Types.NestedField.optional(-1, name, type));
            }
        });
        AtomicInteger ids = new AtomicInteger();
        Types.StructType struct = TypeUtil.assignFreshIds(Types.StructType.of(fields), ids::incrementAndGet)
                .asStructType();
        if (ids.get() > MAX_COLUMNS) {
            throw new RecordFault(
                    "TOO_MANY_COLUMNS",
                    "The table would need " + ids + " columns, and the limit is " + MAX_COLUMNS
                            + ". If a map's keys are data, give its field the type string under the target's columns.");
        }
        try {
            TypeUtil.indexByLowerCaseName(struct);
            if (TypeUtil.indexById(struct).values().stream()
                    .noneMatch(field -> field.name().isEmpty())) {
                return new Schema(struct.fields());
            }
        } catch (ValidationException | IllegalArgumentException clash) {
            throw new RecordFault(
                    "COLUMN_NAME_INVALID",
                    "Two columns would have names that readers cannot tell apart (" + clash.getMessage()
                            + "). Rename one of the fields.");
        }
        throw new RecordFault(
                "COLUMN_NAME_INVALID",
                "A field has an empty name, which no column can have. Rename or remove the field.");
    }

    /** Adds the {@link #grown} columns to an update. */
    public void addTo(UpdateSchema update) {
        grown.forEach((name, type) -> grow(update, null, name, columns.field(name), type));
    }

    /** Whether all that keeps a column from being widened to a type is that whole numbers in it would become doubles. */
    public static boolean onlyNeedsDoubles(Type from, Type to) {
        return isWidening(
                from,
                to,
                (old, now) -> TypeUtil.isPromotionAllowed(old, now)
                        || (old.typeId() == Type.TypeID.LONG && now.typeId() == Type.TypeID.DOUBLE));
    }

    /** A stored value as one of a type that {@link #onlyNeedsDoubles}. Throws an {@link ArithmeticException} if it would be rounded. */
    public static @Nullable Object withDoubles(@Nullable Object value, Type to) {
        if (value instanceof StructLike struct) {
            Row row = new Row(to.asStructType().fields().size());
            for (int i = 0; i < struct.size(); i++) {
                row.values[i] = withDoubles(
                        struct.get(i, Object.class),
                        to.asStructType().fields().get(i).type());
            }
            return row;
        }
        if (value instanceof List<?> list) {
            List<@Nullable Object> elements = new ArrayList<>();
            list.forEach(
                    element -> elements.add(withDoubles(element, to.asListType().elementType())));
            return elements;
        }
        if (value instanceof Number number && to.typeId() == Type.TypeID.DOUBLE) {
            if (number instanceof Long whole && new BigDecimal(number.doubleValue()).longValueExact() != whole) {
                throw new ArithmeticException();
            }
            return number.doubleValue();
        }
        return value instanceof Integer whole && to.typeId() == Type.TypeID.LONG ? Long.valueOf(whole) : value;
    }

    private static boolean isWidening(Type from, Type to) {
        return isWidening(from, to, TypeUtil::isPromotionAllowed);
    }

    private static boolean isWidening(Type from, Type to, BiPredicate<Type, Type.PrimitiveType> leaves) {
        if (from.isStructType() && to.isStructType()) {
            return from.asStructType().fields().stream().allMatch(old -> {
                Types.NestedField now = to.asStructType().field(old.name());
                return now != null && isWidening(old.type(), now.type(), leaves);
            });
        }
        if (from.isListType() && to.isListType()) {
            return isWidening(from.asListType().elementType(), to.asListType().elementType(), leaves);
        }
        return to.isPrimitiveType() ? leaves.test(from, to.asPrimitiveType()) : from.equals(to);
    }

    private void grow(
            UpdateSchema update, @Nullable String parent, String name, Types.@Nullable NestedField old, Type type) {
        if (old == null) {
            update.addColumn(parent, name, type);
            return;
        }
        String path = columns.schema.findColumnName(old.fieldId());
        if (type.isStructType()) {
            type.asStructType()
                    .fields()
                    .forEach(field -> grow(
                            update,
                            path,
                            field.name(),
                            old.type().asStructType().field(field.name()),
                            field.type()));
        } else if (type.isListType()) {
            grow(
                    update,
                    path,
                    name,
                    old.type().asListType().fields().get(0),
                    type.asListType().elementType());
        } else if (type.isPrimitiveType()) {
            update.updateColumn(path, type.asPrimitiveType());
        }
    }
}
