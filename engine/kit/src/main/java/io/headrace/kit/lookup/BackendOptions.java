package io.headrace.kit.lookup;

import static java.util.Objects.requireNonNull;

import io.headrace.kit.config.OpenOptions;
import io.headrace.kit.config.Providers;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Expression;
import java.lang.reflect.RecordComponent;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.SortedMap;

/** The settings of all lookup backends together. Each backend has one key, which is its name. */
public final class BackendOptions extends OpenOptions {
    private static final SortedMap<String, LookupBackend<?>> BACKENDS = Providers.byName(
            ServiceLoader.load(LookupBackend.class, LookupBackend.class.getClassLoader()), LookupBackend.class);

    public BackendOptions(Map<String, ?> values) {
        super(values, keys());
    }

    public static List<RecordComponent> keys() {
        return Settings.keys(
                BACKENDS.values().stream().map(LookupBackend::configType).toList());
    }

    /** Opens the backend whose key was given. There must be one. */
    public LookupTable open(List<Expression> key, InstantSource clock) {
        return open(requireNonNull(BACKENDS.get(values().keySet().iterator().next())), key, clock);
    }

    private <C> LookupTable open(LookupBackend<C> backend, List<Expression> key, InstantSource clock) {
        return backend.open(as(backend.configType()), key, clock);
    }
}
