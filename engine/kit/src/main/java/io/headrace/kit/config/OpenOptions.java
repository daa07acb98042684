package io.headrace.kit.config;

import java.lang.reflect.RecordComponent;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Inlined settings whose keys come from plugins, such as the options of all formats together. Each plugin takes its own
 * record out of them. Safe for any thread.
 *
 * <p>A subclass has a public constructor that takes the values, and a public static {@code keys()}.
 */
public abstract class OpenOptions implements Inlined {
    private final Map<String, Object> values = new LinkedHashMap<>();
    private final Map<Class<?>, Object> records = new ConcurrentHashMap<>();

    /** Keeps those of the parsed values that are among the keys. */
    protected OpenOptions(Map<String, ?> parsed, List<RecordComponent> keys) {
        for (RecordComponent key : keys) {
            Object value = parsed.get(key.getName());
            if (value != null) {
                values.put(key.getName(), value);
            }
        }
    }

    /** The values that were given, by key. */
    public final Map<String, Object> values() {
        return Collections.unmodifiableMap(values);
    }

    public final @Nullable Object get(String key) {
        return values.get(key);
    }

    /** One plugin's record, with its own fallbacks for what was left out. A mistake is an {@link IllegalArgumentException}. */
    public final <R> R as(Class<R> type) {
        return type.cast(records.computeIfAbsent(type, unused -> Settings.assemble(type, values)));
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof OpenOptions options && values.equals(options.values);
    }

    @Override
    public final int hashCode() {
        return values.hashCode();
    }

    /** Lets the record that declares each given key check its values, so that a mistake shows before any input is read. */
    final void check(List<RecordComponent> keys) {
        keys.stream().filter(key -> values.containsKey(key.getName())).forEach(key -> as(key.getDeclaringRecord()));
    }
}
