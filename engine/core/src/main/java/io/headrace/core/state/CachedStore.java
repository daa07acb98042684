package io.headrace.core.state;

import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.value.TextBuffer;
import java.util.Arrays;
import org.agrona.UnsafeApi;
import org.agrona.collections.IntArrayList;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A write-back cache in front of a store. It is a hash table over an arena outside the heap, so a hit allocates nothing. When the
 * arena is full, the changed entries are written out and the cache starts empty.
 *
 * <p>An entry in the arena: the key's length, the value's length or {@link #ABSENT}, the room for the value, flags, key, value.
 */
public final class CachedStore implements StateStore, AutoCloseable {
    private static final int KEY_LENGTH = 0;
    private static final int VALUE_LENGTH = 4;
    private static final int VALUE_ROOM = 8;
    private static final int FLAGS = 12;
    private static final int HEADER_BYTES = 13;
    private static final int ABSENT = -1;

    /** Flags: the entry differs from the store, and the store may have the key. */
    private static final int DIRTY = 1;

    private static final int STORED = 2;
    private static final int FIRST_SLOTS = 1 << 10;

    private final StateStore store;
    private final long address;
    private final UnsafeBuffer arena;
    private final IntArrayList dirty = new IntArrayList();
    private final TextBuffer outKey = new TextBuffer();
    private final TextBuffer outValue = new TextBuffer();

    /** Each holds a key's hash and, in its lower half, the entry's offset. An empty slot is 0, which is why no entry starts there. */
    private long[] slots = new long[FIRST_SLOTS];

    private int end = 1;
    private int count;

    /** Where {@link #find} stopped, and the hash that it was looking for. */
    private int slot;

    private int hash;

    /** The system gives the memory only as it is used. */
    public CachedStore(StateStore store, int bytes) {
        this.store = store;
        this.address = UnsafeApi.allocateMemory(bytes);
        this.arena = new UnsafeBuffer(address, bytes);
    }

    @Override
    public boolean get(TextBuffer key, TextBuffer value) {
        int entry = find(key);
        if (entry != 0) {
            int length = arena.getInt(entry + VALUE_LENGTH);
            value.append(arena, entry + HEADER_BYTES + key.length(), Math.max(0, length));
            return length != ABSENT;
        }
        int start = value.length();
        boolean isStored = store.get(key, value);
        add(key, value, start, isStored ? value.length() - start : ABSENT, isStored ? STORED : 0);
        return isStored;
    }

    @Override
    public void put(TextBuffer key, TextBuffer value) {
        change(key, value, value.length());
    }

    @Override
    public void remove(TextBuffer key) {
        change(key, key, ABSENT);
    }

    @Override
    public void scan(byte[] from, byte[] to, KeyedState.EntryVisitor visitor) {
        flush();
        store.scan(from, to, visitor);
    }

    @Override
    public StateStore uncached() {
        return store;
    }

    @Override
    public boolean isCached(TextBuffer key) {
        return find(key) != 0;
    }

    /** Writes the changed entries to the store. */
    public void flush() {
        for (long sorted : sortDirty()) {
            int entry = (int) sorted;
            int flags = arena.getByte(entry + FLAGS);
            int keyLength = arena.getInt(entry + KEY_LENGTH);
            int length = arena.getInt(entry + VALUE_LENGTH);
            if ((flags & DIRTY) != 0) {
                outKey.clear().append(arena, entry + HEADER_BYTES, keyLength);
                if (length != ABSENT) {
                    store.put(outKey, outValue.clear().append(arena, entry + HEADER_BYTES + keyLength, length));
                } else if ((flags & STORED) != 0) {
                    store.remove(outKey);
                }
                arena.putByte(entry + FLAGS, (byte) (length == ABSENT ? 0 : STORED));
            }
        }
        dirty.clear();
    }

    /** Writes the changed entries to the store, and forgets all entries. */
    void empty() {
        flush();
        Arrays.fill(slots, 0);
        end = 1;
        count = 0;
    }

    /** Frees the arena without writing anything. */
    @Override
    public void close() {
        if (arena.capacity() > 0) {
            arena.wrap(new byte[0]);
            UnsafeApi.freeMemory(address);
        }
    }

    /**
     * The dirty entries in the lower halves of numbers, roughly in the order of their keys. A store takes them in half the time then.
     * The order is by the first four bytes in which any keys differ.
     */
    private long[] sortDirty() {
        int shared = Integer.MAX_VALUE;
        for (int i = 0; i < dirty.size(); i++) {
            int length = Math.min(shared, arena.getInt(dirty.getInt(i) + KEY_LENGTH));
            shared = 0;
            while (shared < length && keyByte(dirty.getInt(i), shared) == keyByte(dirty.getInt(0), shared)) {
                shared++;
            }
        }
        long[] sorted = new long[dirty.size()];
        for (int i = 0; i < sorted.length; i++) {
            for (int at = shared; at < shared + Integer.BYTES; at++) {
                sorted[i] = sorted[i] << Byte.SIZE | keyByte(dirty.getInt(i), at);
            }
            sorted[i] = (sorted[i] << Integer.SIZE ^ Long.MIN_VALUE) | dirty.getInt(i);
        }
        Arrays.sort(sorted);
        return sorted;
    }

    private int keyByte(int entry, int index) {
        return index < arena.getInt(entry + KEY_LENGTH) ? arena.getByte(entry + HEADER_BYTES + index) & 0xFF : 0;
    }

    private void change(TextBuffer key, TextBuffer value, int length) {
        int entry = find(key);
        int flags = entry == 0 ? STORED : arena.getByte(entry + FLAGS);
        if (entry != 0
                && entry + HEADER_BYTES + key.length() + arena.getInt(entry + VALUE_ROOM) == end
                && length > arena.getInt(entry + VALUE_ROOM)
                && length <= arena.capacity() - end) {
            arena.putInt(
                    entry + VALUE_ROOM,
                    length); // The last entry can grow where it is, as after a read that found nothing.
            end = entry + HEADER_BYTES + key.length() + length;
        }
        if (entry != 0 && length <= arena.getInt(entry + VALUE_ROOM)) {
            arena.putInt(entry + VALUE_LENGTH, length);
            arena.putBytes(entry + HEADER_BYTES + key.length(), value.array(), 0, Math.max(0, length));
            arena.putByte(entry + FLAGS, (byte) (flags | DIRTY));
            if ((flags & DIRTY) == 0) {
                dirty.addInt(entry);
            }
            return;
        }
        if (entry != 0) {
            arena.putByte(entry + FLAGS, (byte) 0);
        }
        if (!add(key, value, 0, length, flags | DIRTY)) {
            if (length == ABSENT) {
                store.remove(key);
            } else {
                store.put(key, value);
            }
        }
    }

    /** Puts an entry in the slot that {@link #find} has chosen. Returns false if it is too large, and the cache then lacks the key. */
    private boolean add(TextBuffer key, TextBuffer value, int start, int length, int flags) {
        int room = Math.max(0, length);
        long size = (long) HEADER_BYTES + key.length() + room;
        if (size > arena.capacity() - end) {
            empty();
            slot = hash & (slots.length - 1);
            if (size >= arena.capacity()) {
                return false;
            }
        }
        arena.putInt(end + KEY_LENGTH, key.length());
        arena.putInt(end + VALUE_LENGTH, length);
        arena.putInt(end + VALUE_ROOM, room);
        arena.putByte(end + FLAGS, (byte) flags);
        arena.putBytes(end + HEADER_BYTES, key.array(), 0, key.length());
        arena.putBytes(end + HEADER_BYTES + key.length(), value.array(), start, room);
        if ((flags & DIRTY) != 0) {
            dirty.addInt(end);
        }
        count += slots[slot] == 0 ? 1 : 0;
        slots[slot] = (long) hash << Integer.SIZE | end;
        end += (int) size;
        if (count > slots.length / 4 * 3) {
            grow();
        }
        return true;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (long taken : old) {
            if (taken != 0) {
                int at = (int) (taken >>> Integer.SIZE) & (slots.length - 1);
                while (slots[at] != 0) {
                    at = (at + 1) & (slots.length - 1);
                }
                slots[at] = taken;
            }
        }
    }

    /** The key's entry, or 0. */
    private int find(TextBuffer key) {
        hash = hashOf(key);
        for (slot = hash & (slots.length - 1); slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            if ((int) (slots[slot] >>> Integer.SIZE) == hash && hasKey((int) slots[slot], key)) {
                return (int) slots[slot];
            }
        }
        return 0;
    }

    private boolean hasKey(int entry, TextBuffer key) {
        if (arena.getInt(entry + KEY_LENGTH) != key.length()) {
            return false;
        }
        int start = entry + HEADER_BYTES;
        int at = 0;
        while (at <= key.length() - Long.BYTES
                && arena.getLong(start + at) == key.view().getLong(at)) {
            at += Long.BYTES;
        }
        while (at < key.length() && arena.getByte(start + at) == key.array()[at]) {
            at++;
        }
        return at == key.length();
    }

    /** The seed differs from run to run, so that a sender cannot choose keys that collide. */
    private int hashOf(TextBuffer key) {
        long mixed = address + key.length();
        int at = 0;
        for (; at <= key.length() - Long.BYTES; at += Long.BYTES) {
            mixed = mix(mixed ^ key.view().getLong(at));
        }
        long rest = 0;
        for (; at < key.length(); at++) {
            rest = rest << Byte.SIZE | (key.array()[at] & 0xFF);
        }
        return (int) mix(mixed ^ rest);
    }

    private static long mix(long bits) {
        long odd = 0x9E3779B97F4A7C15L;
        return bits * odd ^ Math.multiplyHigh(bits, odd);
    }
}
