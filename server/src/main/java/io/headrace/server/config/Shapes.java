package io.headrace.server.config;

import io.headrace.core.config.Component;
import io.headrace.engine.config.ComponentType;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Providers;
import io.headrace.kit.config.Settings;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.SortedMap;

/** Reads the shape of a setting out of its Java type. */
final class Shapes {
    private Shapes() {}

    static Class<?> raw(Type type) {
        return type instanceof ParameterizedType generic ? (Class<?>) generic.getRawType() : (Class<?>) type;
    }

    /** What a list or map holds, or the service that a component comes from. */
    static Type element(Type type) {
        Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
        return arguments[arguments.length - 1];
    }

    /** The providers of a service that are on the class path, by the word for each after {@code type:}. */
    static SortedMap<String, ComponentType<?>> choices(Class<?> service) {
        return Providers.byName(ServiceLoader.load(service), ComponentType.class);
    }

    /** The part of a record whose keys stand beside the record's own, if it has one. */
    static Optional<RecordComponent> inlined(Class<?> record) {
        return Arrays.stream(record.getRecordComponents())
                .filter(part -> part.getType() == Component.class)
                .findFirst();
    }

    /** The parts of a record that are written under their own names. */
    static List<RecordComponent> keys(Class<?> record) {
        return Settings.keys(List.of(record)).stream()
                .filter(part -> part.getType() != Component.class)
                .toList();
    }

    static boolean isRequired(RecordComponent part) {
        Setting setting = Settings.describe(part);
        return Settings.isPlain(part.getType())
                && !setting.optional()
                && setting.fallback().isEmpty();
    }
}
