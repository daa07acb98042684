package io.headrace.plugins.iceberg.rows;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** A row or a nested struct. Values are in Iceberg's internal form, such as days for a date and microseconds for a time. */
public final class Row implements StructLike {
    /** Stands for the value of a column that a change did not send. */
    public static final Object UNSENT = new Object();

    /** A small object and the reference to it. */
    private static final int OBJECT_BYTES = 24;

    public final @Nullable Object[] values;

    private long heapBytes;

    public Row(int size) {
        this.values = new Object[size];
    }

    public Row copy() {
        Row copy = new Row(values.length);
        System.arraycopy(values, 0, copy.values, 0, values.length);
        return copy;
    }

    public boolean isWhole() {
        for (Object value : values) {
            if (value == UNSENT) {
                return false;
            }
        }
        return true;
    }

    /** Takes the unsent values from an earlier version of the row. Without one, they become null. */
    public Row fill(@Nullable Row earlier) {
        heapBytes = 0;
        for (int i = 0; i < values.length; i++) {
            if (values[i] == UNSENT) {
                values[i] = earlier == null ? null : earlier.values[i];
            }
        }
        return this;
    }

    /** About how much of the heap the row takes. */
    public long heapBytes() {
        if (heapBytes == 0) {
            heapBytes = OBJECT_BYTES;
            for (Object value : values) {
                heapBytes += bytesOf(value);
            }
        }
        return heapBytes;
    }

    private static long bytesOf(@Nullable Object value) {
        long bytes = OBJECT_BYTES;
        if (value == null
                || value instanceof Number
                || value instanceof Boolean) { // A failed test for an interface is slow.
            return bytes;
        }
        if (value instanceof String text) {
            bytes += OBJECT_BYTES + text.length();
        } else if (value instanceof ByteBuffer buffer) {
            bytes += 2 * OBJECT_BYTES + buffer.remaining();
        } else if (value instanceof StructLike struct) {
            for (int i = 0; i < struct.size(); i++) {
                bytes += bytesOf(struct.get(i, Object.class));
            }
        } else if (value instanceof Collection<?> elements) {
            bytes += elements.stream().mapToLong(Row::bytesOf).sum();
        } else if (value instanceof Map<?, ?> map) {
            bytes += bytesOf(map.keySet()) + bytesOf(map.values());
        }
        return bytes;
    }

    @Override
    public int size() {
        return values.length;
    }

    @Override
    public <T> @Nullable T get(int index, Class<T> type) {
        return type.cast(values[index]);
    }

    @Override
    public <T> void set(int index, @Nullable T value) {
        values[index] = value;
    }
}
