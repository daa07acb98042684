package io.headrace.core.sequencer;

import io.headrace.core.block.IdempotencyKey;
import io.headrace.core.journal.JournalState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The latest idempotency keys with their first answers, off-heap, oldest dropped first. For one thread, except
 * that another may save a snapshot.
 *
 * <p>Entries lie in a circle in order of arrival: hash (16), fingerprint (8), first sequence (8),
 * count (4), next entry in the same bucket (4). It grows as needed, to about 44 MB for a million keys.
 */
final class KeyTable {
    static final int ABSENT = -1;

    private static final int LOW_OFFSET = 8;
    private static final int FINGERPRINT_OFFSET = 16;
    private static final int FIRST_SEQ_OFFSET = 24;
    private static final int COUNT_OFFSET = 32;
    private static final int NEXT_OFFSET = 36;
    private static final int ENTRY_BYTES = 40;
    private static final int FIRST_CAPACITY = 1024;

    /** A snapshot copies this many entries at a time, which holds up the table's own thread for some microseconds. */
    private static final int COPIED_ENTRIES = 1024;

    private final int limit;
    private UnsafeBuffer entries = allocate(0);
    private UnsafeBuffer buckets = allocate(0);
    private int size;
    private int oldest;
    private @Nullable KeySnapshot snapshot;

    KeyTable(int limit) {
        this.limit = limit;
        grow(Math.min(limit, FIRST_CAPACITY));
    }

    /** The entry for this key's hash, or {@link #ABSENT}. */
    int find(IdempotencyKey key) {
        int entry = buckets.getInt(bucket(key.low()));
        while (entry != ABSENT
                && (entries.getLong(entry) != key.high() || entries.getLong(entry + LOW_OFFSET) != key.low())) {
            entry = entries.getInt(entry + NEXT_OFFSET);
        }
        return entry;
    }

    long fingerprint(int entry) {
        return entries.getLong(entry + FINGERPRINT_OFFSET);
    }

    long firstSeq(int entry) {
        return entries.getLong(entry + FIRST_SEQ_OFFSET);
    }

    int count(int entry) {
        return entries.getInt(entry + COUNT_OFFSET);
    }

    synchronized void add(IdempotencyKey key, long firstSeq, int count) {
        int entry;
        if (size == limit) {
            if (snapshot != null) {
                snapshot.beforeEviction();
            }
            entry = oldest * ENTRY_BYTES;
            oldest = (oldest + 1) % limit;
            unlink(entry);
        } else {
            if (size * ENTRY_BYTES == entries.capacity()) {
                grow(Math.min(limit, size * 2));
            }
            entry = size++ * ENTRY_BYTES;
        }
        entries.putLong(entry, key.high());
        entries.putLong(entry + LOW_OFFSET, key.low());
        entries.putLong(entry + FINGERPRINT_OFFSET, key.fingerprint());
        entries.putLong(entry + FIRST_SEQ_OFFSET, firstSeq);
        entries.putInt(entry + COUNT_OFFSET, count);
        link(entry);
    }

    /** The keys as they are now, to be written oldest first, in a form that does not depend on this table's layout. */
    synchronized JournalState.Snapshot snapshot() {
        snapshot = new KeySnapshot();
        return snapshot;
    }

    void load(DataInput in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            add(new IdempotencyKey(in.readLong(), in.readLong(), in.readLong()), in.readLong(), in.readInt());
        }
    }

    /** Only ever called before the circle has wrapped, so entries keep their offsets. */
    private void grow(int capacity) {
        UnsafeBuffer larger = allocate(capacity * ENTRY_BYTES);
        larger.putBytes(0, entries, 0, size * ENTRY_BYTES);
        BufferUtil.free(entries);
        BufferUtil.free(buckets);
        entries = larger;
        buckets = allocate(BitUtil.findNextPositivePowerOfTwo(capacity) * Integer.BYTES);
        buckets.setMemory(0, buckets.capacity(), (byte) ABSENT);
        for (int i = 0; i < size; i++) {
            link(i * ENTRY_BYTES);
        }
    }

    private void link(int entry) {
        int bucket = bucket(entries.getLong(entry + LOW_OFFSET));
        entries.putInt(entry + NEXT_OFFSET, buckets.getInt(bucket));
        buckets.putInt(bucket, entry);
    }

    /** Drops the oldest entry, which is the last of its bucket since new ones go in front. */
    private void unlink(int entry) {
        int bucket = bucket(entries.getLong(entry + LOW_OFFSET));
        int before = buckets.getInt(bucket);
        if (before == entry) {
            buckets.putInt(bucket, ABSENT);
            return;
        }
        while (entries.getInt(before + NEXT_OFFSET) != entry) {
            before = entries.getInt(before + NEXT_OFFSET);
        }
        entries.putInt(before + NEXT_OFFSET, ABSENT);
    }

    private int bucket(long hash) {
        return ((int) hash * Integer.BYTES) & (buckets.capacity() - 1);
    }

    private static UnsafeBuffer allocate(int bytes) {
        return new UnsafeBuffer(ByteBuffer.allocateDirect(bytes));
    }

    /** Copies no entry until it is written, or until the table is about to drop it. The table's lock guards it. */
    private final class KeySnapshot implements JournalState.Snapshot {
        private final ArrayDeque<byte[]> copied = new ArrayDeque<>();
        private final int first = oldest;
        private final int total = size;
        private int copiedCount;
        private int evictedCount;

        @Override
        public void save(DataOutput out) throws IOException {
            out.writeInt(total);
            for (byte[] piece = nextPiece(); piece != null; piece = nextPiece()) {
                out.write(piece);
            }
        }

        @Override
        public void close() {
            synchronized (KeyTable.this) {
                snapshot = null;
            }
        }

        void beforeEviction() {
            if (evictedCount++ == copiedCount) {
                copyMore();
            }
        }

        private byte @Nullable [] nextPiece() {
            synchronized (KeyTable.this) {
                if (copied.isEmpty()) {
                    copyMore();
                }
                return copied.poll();
            }
        }

        private void copyMore() {
            ByteBuffer piece = ByteBuffer.allocate(Math.min(COPIED_ENTRIES, total - copiedCount) * NEXT_OFFSET);
            while (piece.hasRemaining()) {
                int entry = (first + copiedCount++) % total * ENTRY_BYTES;
                piece.putLong(entries.getLong(entry))
                        .putLong(entries.getLong(entry + LOW_OFFSET))
                        .putLong(fingerprint(entry))
                        .putLong(firstSeq(entry))
                        .putInt(count(entry));
            }
            if (piece.capacity() > 0) {
                copied.add(piece.array());
            }
        }
    }
}
