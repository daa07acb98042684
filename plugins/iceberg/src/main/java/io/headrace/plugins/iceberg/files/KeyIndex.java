package io.headrace.plugins.iceberg.files;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.Digests;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds a table's rows by key, in the target's store. No entry is trusted: a place counts only while its file is live and its row is
 * not deleted. So a delete needs no write, and the index needs no transaction of its own.
 *
 * <p>An entry has the row's newest place, and then the place that it had at the last commit, which a crash falls back on. A file is
 * marked once it has been committed with all its rows indexed. A file without that mark is read again at the next start.
 *
 * <p>The store's keys, in format 1: {@code T, table} gives the table's prefix; {@code prefix, F, file id} is a mark; and
 * {@code prefix, K, key} gives one or two places, each a file id and a row.
 */
final class KeyIndex {
    private static final int FORMAT = 1;
    private static final int PREFIX_BYTES = 7;
    private static final int PLACE_BYTES = Long.BYTES + Integer.BYTES;

    private final TargetContext.Store store;
    private final LiveFiles files;
    private final byte[] prefix;
    private final TextBuffer key = new TextBuffer();
    private final TextBuffer value = new TextBuffer();
    private final TextBuffer entry = new TextBuffer();

    /** Opens a table's index, and empties it if it was made for another {@code version}. */
    KeyIndex(TargetContext.Store store, LiveFiles files, String table, String version) throws IOException {
        this.store = store;
        this.files = files;
        this.prefix = Arrays.copyOf(
                Digests.sha256().digest((FORMAT + " " + version + " " + table).getBytes(UTF_8)), PREFIX_BYTES);
        prefix[0] = 'I';
        TextBuffer name = new TextBuffer().append('T').append(table);
        if (store.get(name, value) && !Arrays.equals(value.array(), 0, PREFIX_BYTES, prefix, 0, PREFIX_BYTES)) {
            byte[] end = Arrays.copyOf(value.array(), PREFIX_BYTES + 1);
            end[PREFIX_BYTES] = 'Z';
            store.removeRange(Arrays.copyOf(end, PREFIX_BYTES), end);
        }
        store.put(name, value.clear().append(prefix, 0, PREFIX_BYTES));
        store.barrier();
    }

    LiveFile.@Nullable Place find(RowKey rowKey) {
        store.get(keyOf(rowKey), value.clear());
        for (int at = 0; at < value.length(); at += PLACE_BYTES) {
            LiveFile file = files.get(value.view().getLong(at, BIG_ENDIAN));
            int row = value.view().getInt(at + Long.BYTES, BIG_ENDIAN);
            if (file != null && !file.deleted.contains(row)) {
                return new LiveFile.Place(file, row);
            }
        }
        return null;
    }

    void put(RowKey rowKey, LiveFile file, int row) {
        store.get(keyOf(rowKey), value.clear());
        append(entry.clear(), file.id, Long.BYTES);
        append(entry, row, Integer.BYTES);
        for (int at = 0; at < value.length() && entry.length() == PLACE_BYTES; at += PLACE_BYTES) {
            LiveFile earlier = files.get(value.view().getLong(at, BIG_ENDIAN));
            if (earlier != null && earlier.isCommitted) {
                entry.append(value.array(), at, at + PLACE_BYTES);
            }
        }
        store.put(key, entry);
    }

    boolean isMarked(LiveFile file) {
        return store.get(markOf(file), value.clear());
    }

    void mark(List<LiveFile> committed) {
        store.barrier();
        committed.forEach(file -> store.put(markOf(file), value.clear()));
    }

    /** From here on entries may forget the file, although a crash would bring it back. */
    void unmark(LiveFile file) {
        store.remove(markOf(file));
        store.barrier();
    }

    private TextBuffer keyOf(RowKey rowKey) {
        return key.clear().append(prefix, 0, PREFIX_BYTES).append('K').append(rowKey.bytes, 0, rowKey.bytes.length);
    }

    private TextBuffer markOf(LiveFile file) {
        return append(key.clear().append(prefix, 0, PREFIX_BYTES).append('F'), file.id, Long.BYTES);
    }

    private static TextBuffer append(TextBuffer out, long number, int bytes) {
        for (int shift = (bytes - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            out.write((int) (number >>> shift));
        }
        return out;
    }
}
