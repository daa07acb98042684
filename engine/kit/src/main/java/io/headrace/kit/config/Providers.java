package io.headrace.kit.config;

import io.headrace.engine.config.ComponentType;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** Finds components by name. A user's own wins over a built-in one, so that a release that adds a name breaks no config. */
public final class Providers {
    private static final Set<String> NOTICED = ConcurrentHashMap.newKeySet();

    private Providers() {}

    public static <T extends ComponentType<?>> SortedMap<String, T> byName(
            Iterable<?> providers, Class<? super T> service) {
        SortedMap<String, T> choices = new TreeMap<>();
        for (Object provider : providers) {
            @SuppressWarnings("unchecked") // Only the wildcard in T goes unchecked.
            T type = (T) service.cast(provider);
            add(choices, type);
        }
        return choices;
    }

    public static <T extends ComponentType<?>> void add(Map<String, T> choices, T type) {
        choices.merge(type.name(), type, (earlier, later) -> {
            T winner = isBuiltIn(later) ? earlier : later;
            if (isBuiltIn(earlier) != isBuiltIn(later)) {
                noticeReplacement(winner);
            }
            return winner;
        });
    }

    public static boolean isBuiltIn(ComponentType<?> type) {
        return type.getClass().getName().startsWith("io.headrace.");
    }

    /** Tells the operator, once, that this component is used in place of a built-in one. */
    public static void noticeReplacement(ComponentType<?> own) {
        String name = own.getClass().getName();
        if (NOTICED.add(name)) {
            LoggerFactory.getLogger(Providers.class)
                    .warn(
                            "'{}' is {}, which replaces the built-in component of that name. Rename it to use both.",
                            own.name(),
                            name);
        }
    }
}
