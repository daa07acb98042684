package io.headrace.plugins.formats.logs;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The pairs of one line. A repeated key is numbered, as a repeated CSV column is, so that no value is lost. */
final class PairedFields {
    final Map<String, @Nullable Object> byName = new LinkedHashMap<>();

    private final Map<String, Integer> uses = new HashMap<>();

    void add(String key, Object value) {
        String name = key;
        while (byName.putIfAbsent(name, value) != null) {
            name = key + "_" + (uses.merge(key, 1, Integer::sum) + 1);
        }
    }
}
