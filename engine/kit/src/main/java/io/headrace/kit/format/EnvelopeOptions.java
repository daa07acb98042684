package io.headrace.kit.format;

import static java.util.Objects.requireNonNullElseGet;

import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.EnvelopeType;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.config.OpenOptions;
import io.headrace.kit.config.Settings;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How messages become change records: the options of all envelopes. The names are the same in a config and in a URL. */
public final class EnvelopeOptions extends OpenOptions {
    /** The options that the built-in envelopes share. */
    public record Common(
            @Setting(doc = "The change envelope that the messages are in.", optional = true) @Nullable
            Envelope envelope,

            @Setting(doc = "The table of messages that name none.", optional = true) @Nullable
            String table,

            @Setting(doc = "Key columns, for messages that do not name them: a column of every table, or table.column.")
            List<String> keys,

            @Setting(doc = "Change headers to fill, each from a field of the message or else of its row.")
            Map<ChangeHeader, FieldPath> changeHeaders) {
        public Common {
            changeHeaders.values().forEach(FieldPath::requireSingle);
            if (envelope == null && changeHeaders.isEmpty() && (!keys.isEmpty() || table != null)) {
                throw new IllegalArgumentException(
                        "keys and table describe changes. Set envelope or changeHeaders too.");
            }
            if (changeHeaders.containsKey(ChangeHeader.Q_H_CHANGE_SEQ)) {
                throw new IllegalArgumentException(
                        "Q_H_CHANGE_SEQ is the journal's own order, so no field can fill it. Fill Q_H_STREAM_POSITION instead.");
            }
        }
    }

    private static final List<RecordComponent> KEYS = Settings.keys(Stream.<Class<?>>concat(
                    Stream.of(Common.class), Envelope.types().stream().map(EnvelopeType::configType))
            .distinct()
            .toList());

    private final Common common;

    public EnvelopeOptions(Map<String, ?> values) {
        super(values, KEYS);
        common = as(Common.class);
    }

    public static List<RecordComponent> keys() {
        return KEYS;
    }

    /** The envelope's name, or no text. */
    public String envelope() {
        return common.envelope() == null ? Envelope.BARE : common.envelope().toString();
    }

    /** Whether the messages are to be read as changes. */
    public boolean isOn() {
        return common.envelope() != null || !common.changeHeaders().isEmpty();
    }

    /** The options as a URL's parameters, which {@link ReadOptions#of} reads back. */
    public Map<String, String> parameters() {
        Map<String, String> parameters = new LinkedHashMap<>();
        values().forEach((name, value) -> {
            if (value instanceof Map<?, ?> map) {
                map.forEach((key, each) -> parameters.put(name + "." + key, each.toString()));
            } else if (!(value instanceof List<?> list)) {
                parameters.put(name, value.toString());
            } else if (!list.isEmpty()) {
                parameters.put(name, list.stream().map(String::valueOf).collect(Collectors.joining(",")));
            }
        });
        return parameters;
    }

    Decoder unwrap(Decoder messages) {
        return isOn()
                ? unwrap(
                        requireNonNullElseGet(common.envelope(), Envelope::bare).type(), messages)
                : messages;
    }

    private <C> Decoder unwrap(EnvelopeType<C> type, Decoder messages) {
        return type.unwrap(messages, as(type.configType()));
    }
}
