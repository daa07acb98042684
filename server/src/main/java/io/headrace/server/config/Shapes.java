package io.headrace.server.config;

import io.headrace.core.config.Component;
import io.headrace.engine.config.ComponentType;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.config.Settings;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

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
        return byName(ServiceLoader.load(service));
    }

    /** The same with every plugin's, which are all loaded. */
    static SortedMap<String, ComponentType<?>> allChoices(Class<?> service) {
        SortedMap<String, ComponentType<?>> choices = choices(service);
        Stream.of(Plugin.values()).forEach(plugin -> choices.putAll(byName(plugin.providers(service))));
        return choices;
    }

    static SortedMap<String, ComponentType<?>> byName(ServiceLoader<?> providers) {
        SortedMap<String, ComponentType<?>> choices = new TreeMap<>();
        for (Object provider : providers) {
            ComponentType<?> type = (ComponentType<?>) provider;
            choices.put(type.name(), type);
        }
        return choices;
    }

    /** The part of a record whose keys stand beside the record's own, if it has one. */
    static Optional<RecordComponent> inlined(Class<?> record) {
        return Arrays.stream(record.getRecordComponents())
                .filter(part -> part.getType() == Component.class)
                .findFirst();
    }

    /** The parts of a record that are written under their own names. */
    static List<RecordComponent> keys(Class<?> record) {
        return Arrays.stream(record.getRecordComponents())
                .filter(part -> part.getType() != Component.class)
                .flatMap(part -> isInlined(part) ? keys(part.getType()).stream() : Stream.of(part))
                .toList();
    }

    static boolean isInlined(RecordComponent part) {
        return Inlined.class.isAssignableFrom(part.getType());
    }

    static boolean isRequired(RecordComponent part) {
        Setting setting = Settings.describe(part);
        return Settings.isPlain(part.getType())
                && !setting.optional()
                && setting.fallback().isEmpty();
    }
}
