package io.headrace.plugins.iceberg.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.kit.Digests;
import io.headrace.plugins.iceberg.rows.Cells;
import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.Row;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A row's key as bytes. Whole numbers keep their order, which makes a load's writes sequential. Any other key is a digest. */
public final class RowKey {
    /** Two keys of a table with a trillion rows collide with a chance of 1 in 10^15. */
    private static final int DIGEST_BYTES = 16;

    final byte[] bytes;

    private RowKey(byte[] bytes) {
        this.bytes = bytes;
    }

    /** The key at these indexes of a row, or null if a part of it is null or unsent. */
    public static @Nullable RowKey of(Row row, int[] indexes, Columns columns) {
        ByteBuffer wholes = ByteBuffer.allocate(indexes.length * Long.BYTES);
        StringBuilder others = null;
        for (int index : indexes) {
            Object value = row.values[index];
            if (value == null || value == Row.UNSENT) {
                return null;
            }
            if (value instanceof Long || value instanceof Integer) {
                wholes.putLong(((Number) value).longValue() ^ Long.MIN_VALUE);
            } else {
                String text = value instanceof Float narrow
                        ? Double.toString(narrow)
                        : Cells.spell(columns.type(index), value);
                others = (others == null ? new StringBuilder() : others)
                        .append(text.length())
                        .append(':')
                        .append(text);
            }
        }
        if (others == null) {
            return new RowKey(wholes.array());
        }
        MessageDigest digest = Digests.sha256();
        digest.update(wholes.array());
        return new RowKey(Arrays.copyOf(digest.digest(others.toString().getBytes(UTF_8)), DIGEST_BYTES));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowKey key && Arrays.equals(bytes, key.bytes);
    }

    /** {@link Arrays#hashCode} would give the numbers below a million only 15,000 hashes. */
    @Override
    public int hashCode() {
        int hash = 0;
        for (byte each : bytes) {
            hash = hash * 257 + (each & 0xFF);
        }
        return hash;
    }
}
