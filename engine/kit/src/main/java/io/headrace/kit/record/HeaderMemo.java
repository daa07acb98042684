package io.headrace.kit.record;

import io.headrace.engine.record.HeaderMap;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Remembers what has been worked out from header maps that keep coming back, such as those of captured tables. A hit allocates nothing. */
public final class HeaderMemo<V> {
    private static final int MAX_ENTRIES = 4096;

    private record Known<V>(HeaderMap map, V value) {}

    private final Int2ObjectHashMap<List<Known<V>>> byLength = new Int2ObjectHashMap<>();
    private int entries;

    /** What was last put for a map with the same bytes. */
    public @Nullable V get(HeaderMap map) {
        List<Known<V>> alike = byLength.getOrDefault(map.length(), List.of());
        for (int i = 0; i < alike.size(); i++) {
            if (alike.get(i).map.hasSameBytes(map)) {
                return alike.get(i).value;
            }
        }
        return null;
    }

    public void put(HeaderMap map, V value) {
        if (++entries == MAX_ENTRIES) {
            byLength.clear();
            entries = 0;
        }
        byte[] bytes = new byte[map.length()];
        map.bytes().getBytes(map.offset(), bytes);
        List<Known<V>> alike = byLength.computeIfAbsent(bytes.length, unused -> new ArrayList<>());
        alike.removeIf(known -> known.map.hasSameBytes(map));
        alike.add(new Known<>(new HeaderMap().wrap(new UnsafeBuffer(bytes), 0, bytes.length), value));
    }
}
