package io.headrace.engine.value;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The keys of one JSON object, for finding duplicates. The set stores only each key's offset in the JSON, so a million
 * keys take 8 MB where a set of strings would take 100 MB. For one thread.
 */
public final class KeySet {
    private static final int FIRST_SLOTS = 64;

    /** Random, so that a sender cannot choose keys that all collide. */
    private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;

    private final TextBuffer wanted = new TextBuffer();
    private final TextBuffer other = new TextBuffer();

    /** The offset of each key's opening quote. A key never starts at 0, so 0 marks a free slot. */
    private int[] slots = new int[FIRST_SLOTS];

    private int size;

    public void clear() {
        if (slots.length > FIRST_SLOTS) {
            slots = new int[FIRST_SLOTS];
        } else {
            Arrays.fill(slots, 0);
        }
        size = 0;
    }

    public long bytes() {
        return (long) slots.length * Integer.BYTES;
    }

    /** Adds the key that starts at {@code start}. Returns false if it replaces an equal key. */
    public boolean add(byte[] json, int start) {
        if (4L * size >= 3L * slots.length) {
            grow(json);
        }
        int slot = slotOf(json, start);
        boolean isNew = slots[slot] == 0;
        slots[slot] = start;
        size += isNew ? 1 : 0;
        return isNew;
    }

    /** Whether an equal key was added after the one at {@code start}. */
    boolean isReplaced(byte[] json, int start) {
        return slots[slotOf(json, start)] != start;
    }

    private int slotOf(byte[] json, int start) {
        decode(json, start, wanted);
        long hash = wanted.length();
        for (int i = 0; i < wanted.length(); i++) {
            hash = (hash ^ (hash >>> 29) ^ wanted.array()[i]) * multiplier;
        }
        int slot = (int) (((hash ^ (hash >>> 29)) * multiplier) >>> 32) & (slots.length - 1);
        while (slots[slot] != 0 && !isWanted(json, slots[slot])) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private boolean isWanted(byte[] json, int start) {
        decode(json, start, other);
        return Arrays.equals(wanted.array(), 0, wanted.length(), other.array(), 0, other.length());
    }

    private void grow(byte[] json) {
        int[] old = slots;
        slots = new int[2 * old.length];
        for (int start : old) {
            if (start != 0) {
                slots[slotOf(json, start)] = start;
            }
        }
    }

    private static void decode(byte[] json, int start, TextBuffer out) {
        JsonText.unescape(json, start + 1, JsonText.skipString(json, start) - 1, out.clear());
    }
}
