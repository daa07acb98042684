package io.headrace.kit.config;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Setting;
import io.headrace.engine.config.Written;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns text into the values of config records. A mistake is an {@link IllegalArgumentException} for the operator. */
public final class Settings {
    private static final Function<String, Object> WHOLE = orElse(
            text -> Integer.parseInt(text.replace("_", "")), "a whole number. Write digits only, up to 2147483647.");

    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.ofEntries(
            parser(String.class, text -> text),
            parser(int.class, WHOLE),
            parser(boolean.class, Settings::parseBoolean),
            parser(Duration.class, Durations::parse),
            parser(ByteSize.class, ByteSize::parse),
            parser(Integer.class, WHOLE),
            parser(Boolean.class, Settings::parseBoolean),
            parser(
                    Charset.class,
                    orElse(Charset::forName, "a charset. Write it like UTF-8, windows-1252 or Shift_JIS.")),
            parser(
                    ZoneId.class,
                    orElse(
                            text -> ZoneId.of(text, ZoneId.SHORT_IDS),
                            "a time zone. Write it like UTC, Europe/Oslo or +02:00.")),
            parser(Locale.class, orElse(Settings::parseLocale, "a locale. Write it like de, de-CH or en-IN.")),
            parser(Pattern.class, Settings::parseRegex),
            parser(Path.class, Settings::parsePath),
            parser(Address.class, Address::parse));

    private Settings() {}

    /** Whether a value of this type is written as one piece of text rather than as a section. */
    public static boolean isPlain(Class<?> type) {
        return type.isEnum() || Written.class.isAssignableFrom(type) || PARSERS.containsKey(type);
    }

    public static Setting describe(RecordComponent part) {
        return requireNonNull(part.getAnnotation(Setting.class), part.getName());
    }

    /** Parses a plain value and checks it against the part's bounds. */
    public static Object parse(RecordComponent part, String text) {
        Object value = parse(part.getType(), text);
        Setting setting = describe(part);
        if (!setting.min().isEmpty() && compare(value, parse(part.getType(), setting.min())) < 0) {
            throw new IllegalArgumentException(text + " is too small. Use " + setting.min() + " or more.");
        }
        if (!setting.max().isEmpty() && compare(value, parse(part.getType(), setting.max())) > 0) {
            throw new IllegalArgumentException(text + " is too large. Use " + setting.max() + " or less.");
        }
        return value;
    }

    /** The words that a setting of this type can be. It is empty for a type that is not a choice. */
    public static List<String> choices(Class<?> type) {
        return OpenChoice.class.isAssignableFrom(type)
                ? listed(type, "choices", String.class)
                : Stream.ofNullable(type.getEnumConstants())
                        .flatMap(Arrays::stream)
                        .map(constant -> ((Enum<?>) constant).name().toLowerCase(Locale.ROOT))
                        .toList();
    }

    /** The keys that these types have together, with those of their inlined parts. Of two with one name, the first counts. */
    public static List<RecordComponent> keys(List<? extends Class<?>> types) {
        Map<String, RecordComponent> keys = new LinkedHashMap<>();
        for (Class<?> type : types) {
            for (RecordComponent part : OpenOptions.class.isAssignableFrom(type)
                    ? listed(type, "keys", RecordComponent.class)
                    : List.of(type.getRecordComponents())) {
                (isInlined(part) ? keys(List.of(part.getType())) : List.of(part))
                        .forEach(key -> keys.putIfAbsent(key.getName(), key));
            }
        }
        return List.copyOf(keys.values());
    }

    public static boolean isInlined(RecordComponent part) {
        return Inlined.class.isAssignableFrom(part.getType());
    }

    private static <T> List<T> listed(Class<?> type, String method, Class<T> element) {
        List<?> list = (List<?>) reflect(() -> type.getMethod(method).invoke(null));
        return list.stream().map(element::cast).toList();
    }

    /** The record with these plain values, and every other key left out. A list has commas between its items. */
    public static <R> R of(Class<R> type, Map<String, String> texts) {
        Map<String, @Nullable Object> values = new HashMap<>();
        for (RecordComponent part : keys(List.of(type))) {
            String text = texts.get(part.getName());
            try {
                if (part.getType() == Map.class) {
                    values.put(part.getName(), entries(part, texts));
                } else if (text != null) {
                    values.put(part.getName(), part.getType() == List.class ? items(part, text) : parse(part, text));
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(part.getName() + ": " + e.getMessage(), e);
            }
        }
        return assemble(type, values);
    }

    /** The record with these parsed values, which are also those of its inlined parts, and every other key left out. */
    public static <R> R assemble(Class<R> type, Map<String, ? extends @Nullable Object> values) {
        if (OpenOptions.class.isAssignableFrom(type)) {
            R options = reflect(() -> type.getConstructor(Map.class).newInstance(values));
            ((OpenOptions) options).check(keys(List.of(type)));
            return options;
        }
        List<@Nullable Object> parts = new ArrayList<>();
        for (RecordComponent part : type.getRecordComponents()) {
            parts.add(
                    isInlined(part)
                            ? assemble(part.getType(), values)
                            : values.containsKey(part.getName()) ? values.get(part.getName()) : fallback(part));
        }
        return construct(type, parts);
    }

    private static List<Object> items(RecordComponent list, String text) {
        Class<?> item = (Class<?>) ((ParameterizedType) list.getGenericType()).getActualTypeArguments()[0];
        return Stream.of(text.split(",", -1)).map(each -> parse(item, each)).toList();
    }

    /** The record with every key left out. */
    public static <R> R defaults(Class<R> type) {
        return assemble(type, Map.of());
    }

    private static Map<Object, Object> entries(RecordComponent map, Map<String, String> values) {
        if (values.containsKey(map.getName())) {
            throw new IllegalArgumentException("write each entry as " + map.getName() + ".NAME=VALUE.");
        }
        Type[] types = ((ParameterizedType) map.getGenericType()).getActualTypeArguments();
        Map<Object, Object> entries = new LinkedHashMap<>();
        new TreeMap<>(values).forEach((name, text) -> {
            if (name.startsWith(map.getName() + ".")) {
                entries.put(
                        parse((Class<?>) types[0], name.substring(map.getName().length() + 1)),
                        parse((Class<?>) types[1], text));
            }
        });
        return entries;
    }

    /** A copy of a config record with one part changed. */
    @SuppressWarnings("unchecked") // An object's class is a class of its type.
    public static <R> R with(R config, String name, Object value) {
        List<@Nullable Object> parts = new ArrayList<>();
        for (RecordComponent part : config.getClass().getRecordComponents()) {
            try {
                parts.add(
                        part.getName().equals(name) ? value : part.getAccessor().invoke(config));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
        return construct((Class<R>) config.getClass(), parts);
    }

    /** The value of a key that was left out. */
    public static @Nullable Object fallback(RecordComponent part) {
        Setting setting = describe(part);
        if (setting.optional()) {
            return null;
        }
        if (part.getType() == Map.class) {
            return Map.of();
        }
        if (part.getType() == List.class) {
            return List.of();
        }
        if (!isPlain(part.getType())) {
            return defaults(part.getType());
        }
        if (setting.fallback().isEmpty()) {
            throw new IllegalArgumentException("this key is required. Add it. " + setting.doc());
        }
        return parse(part, setting.fallback());
    }

    /** Calls the record's constructor, which checks how its parts fit together. */
    private static <R> R construct(Class<R> type, List<@Nullable Object> parts) {
        RecordComponent[] settings = type.getRecordComponents();
        for (int i = 0; i < settings.length; i++) {
            checkUse(settings[i], parts.get(i));
        }
        Class<?>[] types = Arrays.stream(settings).map(RecordComponent::getType).toArray(Class<?>[]::new);
        return reflect(() -> {
            Constructor<R> constructor = type.getDeclaredConstructor(types);
            constructor.trySetAccessible();
            return constructor.newInstance(parts.toArray());
        });
    }

    private static void checkUse(RecordComponent setting, @Nullable Object value) {
        if (value instanceof List<?> list) {
            list.forEach(item -> checkUse(setting, item));
        } else if (value instanceof Map<?, ?> map) {
            map.values().forEach(item -> checkUse(setting, item));
        } else if (value instanceof Restricted restricted) {
            try {
                restricted.checkUseIn(setting);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(setting.getName() + ": " + e.getMessage(), e);
            }
        }
    }

    @FunctionalInterface
    private interface Reflective<R> {
        R call() throws ReflectiveOperationException;
    }

    private static <R> R reflect(Reflective<R> action) {
        try {
            return action.call();
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof IllegalArgumentException || e.getCause() instanceof HeadraceException) {
                throw new IllegalArgumentException(e.getCause().getMessage(), e);
            }
            throw new IllegalStateException(e);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Parses a plain value that has no bounds. */
    public static Object parse(Class<?> type, String text) {
        if (Written.class.isAssignableFrom(type)) {
            return reflect(() -> type.getMethod("parse", String.class).invoke(null, text));
        }
        if (!type.isEnum()) {
            return requireNonNull(PARSERS.get(type)).apply(text);
        }
        List<String> choices = choices(type);
        int index = choices.indexOf(text.toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " is not a choice. Use " + String.join(" or ", choices) + ".");
        }
        return type.getEnumConstants()[index];
    }

    @SuppressWarnings("unchecked") // Both come from one parser, and only comparable types have bounds.
    private static int compare(Object value, Object bound) {
        return ((Comparable<Object>) value).compareTo(bound);
    }

    private static Map.Entry<Class<?>, Function<String, Object>> parser(
            Class<?> type, Function<String, Object> parser) {
        return Map.entry(type, parser);
    }

    /** A parser whose failure says what the text is not. */
    private static Function<String, Object> orElse(Function<String, Object> parser, String wanted) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException | DateTimeException e) {
                throw new IllegalArgumentException(Names.quote(text) + " is not " + wanted, e);
            }
        };
    }

    private static Object parseRegex(String text) {
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " is not a regular expression: " + e.getDescription() + ".", e);
        }
    }

    private static Object parsePath(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("the path is empty. Write . for the config's own folder.");
        }
        return Path.of(
                text.equals("~") || text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text);
    }

    private static Object parseBoolean(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw new IllegalArgumentException(Names.quote(text) + " is not a switch. Use true or false.");
        };
    }

    private static Locale parseLocale(String text) {
        Locale locale = Locale.forLanguageTag(text.replace('_', '-'));
        if (locale.getLanguage().isEmpty()
                || !List.of(Locale.getAvailableLocales()).contains(locale)) {
            throw new IllegalArgumentException(text);
        }
        return locale;
    }
}
