package io.headrace.kit.format;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.FormatType;
import io.headrace.kit.config.OpenOptions;
import io.headrace.kit.config.Settings;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How input is read: the options of all formats and envelopes together, since one source can read files of several
 * formats. The names are the same in a config and in a URL.
 */
public final class ReadOptions extends OpenOptions {
    public static final String CHARSET_DOC =
            "Text, CSV and XML: the character set. Left out, UTF-8, UTF-16 and Windows-1252 are told apart.";

    public static final ReadOptions DEFAULTS = new ReadOptions(Map.of());

    private record Text(
            @Setting(doc = CHARSET_DOC, optional = true) @Nullable
            Charset charset) {}

    /** Loaded on first use, so that a server which only takes JSON loads no other format. */
    private static final class OptionKeys {
        static final List<RecordComponent> ALL = find();
        static final List<String> NAMES =
                ALL.stream().map(RecordComponent::getName).toList();

        private static List<RecordComponent> find() {
            List<Class<?>> types = new ArrayList<>(List.of(Text.class));
            Format.all().stream()
                    .filter(format -> !format.isBuiltIn())
                    .forEach(format -> types.add(format.type().configType()));
            types.add(EnvelopeOptions.class);
            return Settings.keys(types);
        }
    }

    private final EnvelopeOptions changes;

    public ReadOptions(Map<String, ?> values) {
        super(values, values.isEmpty() ? List.of() : keys());
        changes = new EnvelopeOptions(values);
    }

    public static List<RecordComponent> keys() {
        return OptionKeys.ALL;
    }

    public static List<String> names() {
        return OptionKeys.NAMES;
    }

    /** Takes those of these texts that are options. A list has commas between its items, and a map's entry is named map.key. */
    public static ReadOptions of(Map<String, String> texts) {
        for (String name : names()) {
            if (texts.keySet().stream()
                    .anyMatch(given ->
                            !given.equals(name) && given.replaceAll("[-_]", "").equalsIgnoreCase(name))) {
                throw new HeadraceException(
                        ErrorCode.BAD_PARAMETER, "An option is misspelt. Write it as " + name + ".");
            }
        }
        try {
            return Settings.of(ReadOptions.class, texts);
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(ErrorCode.BAD_PARAMETER, String.valueOf(e.getMessage()));
        }
    }

    public @Nullable Charset charset() {
        return (Charset) get("charset");
    }

    public EnvelopeOptions changes() {
        return changes;
    }

    public boolean hasEnvelope() {
        return get("envelope") != null;
    }

    /** A copy with one parsed value set. */
    public ReadOptions with(String key, Object value) {
        Map<String, Object> changed = new HashMap<>(values());
        changed.put(key, value);
        return new ReadOptions(changed);
    }

    /** A copy that reads messages as they are, and not as changes. */
    public ReadOptions withoutChanges() {
        Map<String, Object> rest = new HashMap<>(values());
        rest.keySet().removeAll(changes.values().keySet());
        return new ReadOptions(rest);
    }

    /** Throws an {@link IllegalArgumentException} if the format cannot be read with these options, so that a config check finds that. */
    public void requireFit(@Nullable Format format) {
        if (format != null && !format.isBuiltIn()) {
            as(format.type().configType());
        }
    }

    /** A copy for reading one field of a record, with the options that the format has for that. */
    public ReadOptions forField(Format format) {
        if (format.isBuiltIn() || !(format.type() instanceof LineParsing<?> lines)) {
            return this;
        }
        Map<String, Object> all = new HashMap<>(lines.optionsForField());
        all.putAll(values());
        return new ReadOptions(all);
    }

    /** A parser of single lines, or null if the format has none or its records are to be read as changes. */
    public LineParsing.@Nullable Parser lineParser(Format format) {
        return !format.isBuiltIn() && !changes.isOn() && format.type() instanceof LineParsing<?> lines
                ? parser(lines)
                : null;
    }

    public <R> boolean givePlainJson(FormatType<R> type) {
        return type.givesPlainJson(of(type));
    }

    <R> Decoder decoder(FormatType<R> type, Content content, Limits limits) throws IOException {
        return type.decoder(content, of(type), limits);
    }

    private <R> LineParsing.Parser parser(LineParsing<R> type) {
        return type.parser(of(type));
    }

    private <R> R of(FormatType<R> type) {
        try {
            return as(type.configType());
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER, "The options do not suit " + type.name() + ": " + e.getMessage());
        }
    }
}
