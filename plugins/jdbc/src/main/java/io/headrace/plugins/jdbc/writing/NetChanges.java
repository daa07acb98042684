package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import java.util.Arrays;
import org.agrona.collections.Hashing;
import org.agrona.collections.IntArrayList;

/**
 * The last change of each key, in the order in which the keys first came. Keys and rows lie in one buffer, because
 * objects for them would outlive several collections and take a tenth of a replica's time. For one thread.
 */
final class NetChanges {
    private static final int KEY_START = 0;
    private static final int KEY_END = 1;
    private static final int ROW_START = 2;
    private static final int ROW_END = 3;
    private static final int DELETES = 4;
    private static final int FIELDS = 5;
    private static final int FIRST_BUCKETS = 16;

    private final TextBuffer bytes = new TextBuffer();
    private IntArrayList entries = new IntArrayList();

    /** An open-addressed table, at most half full. A bucket holds its entry's offset plus one, or 0. */
    private int[] buckets = new int[FIRST_BUCKETS];

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** About how much memory the changes take, replaced rows included. */
    int bytes() {
        return bytes.length() + 2 * Integer.BYTES * entries.size();
    }

    void put(TextBuffer key, TextBuffer row, boolean deletes) {
        int bucket = bucketOf(key.array(), 0, key.length());
        int entry = buckets[bucket] - 1;
        if (entry < 0) {
            entry = entries.size();
            buckets[bucket] = entry + 1;
            for (int i = 0; i < FIELDS; i++) {
                entries.addInt(0);
            }
            entries.setInt(entry + KEY_START, bytes.length());
            entries.setInt(entry + KEY_END, bytes.append(key).length());
        }
        entries.setInt(entry + ROW_START, bytes.length());
        entries.setInt(entry + ROW_END, bytes.append(row).length());
        entries.setInt(entry + DELETES, deletes ? 1 : 0);
        if (2 * entries.size() > FIELDS * buckets.length) {
            grow();
        }
    }

    /** The rows that are to be deleted, or those that are to be written, as a JSON array. Empty if there are none. */
    String rows(boolean deletes) {
        TextBuffer rows = new TextBuffer().append('[');
        for (int entry = 0; entry < entries.size(); entry += FIELDS) {
            if (entries.getInt(entry + DELETES) == (deletes ? 1 : 0)) {
                Trees.separate(rows, 1)
                        .append(bytes.array(), entries.getInt(entry + ROW_START), entries.getInt(entry + ROW_END));
            }
        }
        return rows.length() == 1 ? "" : rows.append(']').toString();
    }

    /** Also frees the memory, since a target may have thousands of tables. */
    void clear() {
        bytes.release();
        entries = new IntArrayList();
        buckets = new int[FIRST_BUCKETS];
    }

    private void grow() {
        buckets = new int[4 * buckets.length];
        for (int entry = 0; entry < entries.size(); entry += FIELDS) {
            buckets[bucketOf(bytes.array(), entries.getInt(entry + KEY_START), entries.getInt(entry + KEY_END))] =
                    entry + 1;
        }
    }

    /** The bucket that has this key, or else the empty one where it belongs. */
    private int bucketOf(byte[] key, int start, int end) {
        int hash = 0;
        for (int at = start; at < end; at++) {
            hash = 31 * hash + key[at];
        }
        int mask = buckets.length - 1;
        int bucket = Hashing.hash(hash, mask);
        while (buckets[bucket] != 0 && !hasKey(buckets[bucket] - 1, key, start, end)) {
            bucket = (bucket + 1) & mask;
        }
        return bucket;
    }

    private boolean hasKey(int entry, byte[] key, int start, int end) {
        return Arrays.equals(
                key, start, end, bytes.array(), entries.getInt(entry + KEY_START), entries.getInt(entry + KEY_END));
    }
}
