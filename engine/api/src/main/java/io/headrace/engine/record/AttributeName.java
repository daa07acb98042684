package io.headrace.engine.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Names;
import io.headrace.engine.config.Written;
import java.util.Arrays;
import java.util.Locale;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** An attribute's name, prepared so that a lookup allocates nothing. Create it once. It is safe for any thread. */
public final class AttributeName implements Written {
    private final String text;
    final UnsafeBuffer exact;

    /** Tried second, since request headers are stored in lower case. Null if it is no different. */
    final @Nullable UnsafeBuffer lowerCase;

    final @Nullable ChangeHeader changeHeader;

    public AttributeName(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        this.text = text;
        this.exact = new UnsafeBuffer(text.getBytes(UTF_8));
        this.lowerCase = lower.equals(text) ? null : new UnsafeBuffer(lower.getBytes(UTF_8));
        this.changeHeader = !text.startsWith("Q_H_")
                ? null
                : Arrays.stream(ChangeHeader.values())
                        .filter(header -> header.name().equals(text))
                        .findFirst()
                        .orElse(null);
    }

    /** Parses the name of an attribute that a config may set, which excludes the read-only ones. */
    public static AttributeName parse(String text) {
        AttributeName name = new AttributeName(text);
        boolean internal = Arrays.stream(InternalAttribute.values())
                        .anyMatch(each -> each.key().equals(text))
                || Arrays.stream(ErrorAttribute.values())
                        .anyMatch(each -> each.key().equals(text));
        if (text.isEmpty() || internal || name.isReserved() || name.changeHeader != null) {
            throw new IllegalArgumentException(
                    Names.quote(text)
                            + " cannot be set: internal attributes, change headers and names that start with _. are read-only. Choose another name.");
        }
        return name;
    }

    boolean isReserved() {
        return text.startsWith(HeaderMap.INTERNAL_PREFIX);
    }

    @Override
    public String toString() {
        return text;
    }
}
