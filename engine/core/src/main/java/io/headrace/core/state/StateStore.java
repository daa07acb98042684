package io.headrace.core.state;

import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.value.TextBuffer;
import java.util.Arrays;

/** Bytes by key, in the order of the keys' unsigned bytes. A failure is an {@link Outage}. For one thread at a time. */
public interface StateStore {
    /** Appends the key's value to {@code value}, and returns whether there is one. */
    boolean get(TextBuffer key, TextBuffer value);

    void put(TextBuffer key, TextBuffer value);

    void remove(TextBuffer key);

    /** Visits the entries from one key up to another, which is left out. */
    void scan(byte[] from, byte[] to, KeyedState.EntryVisitor visitor);

    /** The store behind this one's cache. It may be used only for keys that are not {@link #isCached}. */
    default StateStore uncached() {
        return this;
    }

    default boolean isCached(TextBuffer key) {
        return false;
    }

    static byte[] copy(TextBuffer bytes) {
        return Arrays.copyOf(bytes.array(), bytes.length());
    }
}
