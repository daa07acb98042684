package io.headrace.core.state;

import io.headrace.engine.HeapShare;
import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The store of a preview, a replay or a test, which ends with it. */
public final class HeapStore implements StateStore {
    /** About what the JVM needs for an entry beside its bytes. */
    private static final int ENTRY_BYTES = 80;

    private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
    private long bytes;

    @Override
    public boolean get(TextBuffer key, TextBuffer value) {
        byte[] found = entries.get(StateStore.copy(key));
        if (found != null) {
            value.append(found, 0, found.length);
        }
        return found != null;
    }

    @Override
    public void put(TextBuffer key, TextBuffer value) {
        remove(key);
        entries.put(StateStore.copy(key), StateStore.copy(value));
        bytes += ENTRY_BYTES + key.length() + value.length();
        if (bytes > HeapShare.part(2)) {
            throw Outage.of(
                    new IOException(
                            "Outside a running flow, stages keep their state on the heap, and this state takes over half of it. Give them fewer records, or raise -Xmx in JAVA_OPTS."));
        }
    }

    @Override
    public void remove(TextBuffer key) {
        byte[] old = entries.remove(StateStore.copy(key));
        bytes -= old == null ? 0 : ENTRY_BYTES + key.length() + old.length;
    }

    @Override
    public void scan(byte[] from, byte[] to, KeyedState.EntryVisitor visitor) {
        TextBuffer key = new TextBuffer();
        TextBuffer value = new TextBuffer();
        // It searches anew for each entry, because the visitor may change the map.
        for (Map.Entry<byte[], byte[]> entry = entries.ceilingEntry(from);
                entry != null && Arrays.compareUnsigned(entry.getKey(), to) < 0;
                entry = entries.higherEntry(entry.getKey())) {
            key.clear().append(entry.getKey(), 0, entry.getKey().length);
            if (!visitor.visit(key, value.clear().append(entry.getValue(), 0, entry.getValue().length))) {
                return;
            }
        }
    }
}
