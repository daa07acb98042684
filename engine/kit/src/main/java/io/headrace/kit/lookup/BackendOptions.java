package io.headrace.kit.lookup;

import io.headrace.kit.config.OpenOptions;
import io.headrace.kit.config.Providers;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Expression;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    /** Lets the backend whose key was given, if there is one, check its settings and the stage's key. */
    public void verify(List<Expression> key) {
        chosen().ifPresent(backend -> verify(backend, key));
    }

    /** Tries the system of the backend whose key was given, if there is one. See {@link LookupBackend#probe}. */
    public Optional<String> probe() throws IOException {
        Optional<LookupBackend<?>> backend = chosen();
        return backend.isPresent() ? probe(backend.get()) : Optional.empty();
    }

    /** Opens the backend whose key was given. There must be one. */
    public LookupTable open(List<Expression> key, InstantSource clock) {
        return open(chosen().orElseThrow(), key, clock);
    }

    private Optional<LookupBackend<?>> chosen() {
        return values().keySet().stream().findFirst().map(name -> BACKENDS.get(name));
    }

    private <C> void verify(LookupBackend<C> backend, List<Expression> key) {
        backend.verifyKey(key);
        backend.verify(as(backend.configType()));
    }

    private <C> Optional<String> probe(LookupBackend<C> backend) throws IOException {
        return backend.probe(as(backend.configType()));
    }

    private <C> LookupTable open(LookupBackend<C> backend, List<Expression> key, InstantSource clock) {
        return backend.open(as(backend.configType()), key, clock);
    }
}
