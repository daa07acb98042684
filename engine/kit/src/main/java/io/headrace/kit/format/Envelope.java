package io.headrace.kit.format;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.format.EnvelopeType;
import io.headrace.kit.config.OpenChoice;
import io.headrace.kit.config.Providers;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;

/** A change envelope as a setting names it. */
public record Envelope(EnvelopeType<?> type) implements OpenChoice {
    /** The name of the provider for messages that are bare rows. No setting can name it. */
    public static final String BARE = "";

    private static final Map<String, EnvelopeType<?>> TYPES = Providers.byName(
            ServiceLoader.load(EnvelopeType.class, Envelope.class.getClassLoader()), EnvelopeType.class);

    public static List<String> choices() {
        return TYPES.keySet().stream().filter(name -> !name.equals(BARE)).toList();
    }

    public static Envelope parse(String name) {
        EnvelopeType<?> type = name.equals(BARE) ? null : TYPES.get(name.toLowerCase(Locale.ROOT));
        if (type == null) {
            throw new IllegalArgumentException(
                    Names.quote(name) + " is not a choice. Use " + String.join(" or ", choices()) + ".");
        }
        return new Envelope(type);
    }

    static Envelope bare() {
        return new Envelope(requireNonNull(TYPES.get(BARE)));
    }

    static Collection<EnvelopeType<?>> types() {
        return TYPES.values();
    }

    @Override
    public String toString() {
        return type.name();
    }
}
