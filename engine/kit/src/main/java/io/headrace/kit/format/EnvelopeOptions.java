package io.headrace.kit.format;

import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.config.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** How messages become change records. The names are the same in a config and in a URL. */
public record EnvelopeOptions(
        @Setting(doc = "The change envelope that the messages are in.", optional = true) @Nullable
        Envelope envelope,

        @Setting(doc = "Key columns, for messages that do not name them: a column of every table, or table.column.")
        List<String> keys,

        @Setting(doc = "The table of messages that name none.", optional = true) @Nullable
        String table,

        @Setting(doc = "Change headers to fill, each from a field of the message or else of its row.")
        Map<ChangeHeader, FieldPath> changeHeaders)
        implements Inlined {
    public static final EnvelopeOptions NONE = Settings.defaults(EnvelopeOptions.class);

    public EnvelopeOptions {
        changeHeaders.values().forEach(FieldPath::requireSingle);
        if (envelope == null && changeHeaders.isEmpty() && (!keys.isEmpty() || table != null)) {
            throw new IllegalArgumentException("keys and table describe changes. Set envelope or changeHeaders too.");
        }
        if (changeHeaders.containsKey(ChangeHeader.Q_H_CHANGE_SEQ)) {
            throw new IllegalArgumentException(
                    "Q_H_CHANGE_SEQ is the journal's own order, so no field can fill it. Fill Q_H_STREAM_POSITION instead.");
        }
    }

    /** Whether the messages are to be read as changes. */
    public boolean isOn() {
        return envelope != null || !changeHeaders.isEmpty();
    }

    /** The options as a URL's parameters, which {@link ReadOptions#of} reads back. */
    public Map<String, String> parameters() {
        Map<String, String> parameters = new LinkedHashMap<>();
        Optional.ofNullable(envelope)
                .ifPresent(kind -> parameters.put("envelope", kind.name().toLowerCase(Locale.ROOT)));
        Optional.ofNullable(table).ifPresent(name -> parameters.put("table", name));
        if (!keys.isEmpty()) {
            parameters.put("keys", String.join(",", keys));
        }
        changeHeaders.forEach((header, path) -> parameters.put("changeHeaders." + header, path.toString()));
        return parameters;
    }

    Decoder unwrap(Decoder messages) {
        return isOn() ? Found.PLUGIN.unwrap(messages, this) : messages;
    }

    /** Loaded on first use. */
    private static final class Found {
        static final EnvelopePlugin PLUGIN =
                ServiceLoader.load(EnvelopePlugin.class).findFirst().orElseThrow();
    }
}
