package io.headrace.plugins.iceberg.files;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** A partition of one spec. It stays equal to itself when its source column is widened. */
record Partition(int specId, List<@Nullable Object> values) implements StructLike {
    static Partition of(PartitionSpec spec, StructLike tuple) {
        List<@Nullable Object> values = new ArrayList<>(spec.fields().size());
        for (int i = 0; i < spec.fields().size(); i++) {
            Object value = tuple.get(i, Object.class);
            if (value instanceof Integer whole) {
                value = whole.longValue();
            } else if (value instanceof Float fraction) {
                value = fraction.doubleValue();
            }
            values.add(value instanceof CharSequence text ? text.toString() : value);
        }
        return new Partition(spec.specId(), values);
    }

    @Override
    public int size() {
        return values.size();
    }

    @Override
    public <T> @Nullable T get(int index, Class<T> type) {
        Object value = values.get(index);
        if (value instanceof Number number && type == Integer.class) {
            return type.cast(number.intValue());
        }
        return value instanceof Number number && type == Float.class
                ? type.cast(number.floatValue())
                : type.cast(value);
    }

    @Override
    public <T> void set(int index, T value) {
        throw new UnsupportedOperationException("A partition does not change");
    }
}
