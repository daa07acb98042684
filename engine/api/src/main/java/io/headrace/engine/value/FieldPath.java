package io.headrace.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.config.Written;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The path to a field, such as {@code /items[0]/'unit price'}. A path with {@code /*} or {@code [*]} is a pattern,
 * which a {@link PatternEditor} applies. Parse a path once, or declare it as a setting. It is safe for any thread.
 */
public final class FieldPath implements Written {
    public static final FieldPath ROOT = new FieldPath(List.of());

    /** One key or index, or any of them. Safe for any thread. */
    public static final class Step {
        static final int ANY = -1;

        final @Nullable String key;
        final int index;
        final byte[] keyBytes;

        /** The key in its JSON quotes. */
        final byte[] quoted;

        Step(@Nullable String key, int index) {
            this.key = key;
            this.index = index;
            this.keyBytes = requireNonNullElse(key, "").getBytes(UTF_8);
            TextBuffer json = JsonText.quote(keyBytes, 0, keyBytes.length, new TextBuffer());
            this.quoted = Arrays.copyOf(json.array(), json.length());
        }

        /** The key, or null for a step into a list. */
        public @Nullable String key() {
            return key;
        }

        /** The index, for a step into a list that is not a wildcard. */
        public int index() {
            return index;
        }

        public boolean isWildcard() {
            return index == ANY;
        }

        /** Whether it leads to the current member of a container, which is at {@code position}. */
        public boolean matches(byte[] json, Members member, int position) {
            if (member.isObject() != (key != null)) {
                return false;
            }
            return index == ANY || (key == null ? index == position : isKey(json, member.start(), member.keyEnd()));
        }

        private boolean covers(Step other) {
            return index == ANY
                    ? (key == null) == (other.key == null)
                    : index == other.index && Objects.equals(key, other.key);
        }

        /** Whether this JSON string is the key. Any other spelling of it has escapes, and is no shorter than its bytes. */
        boolean isKey(byte[] json, int start, int end) {
            if (JsonText.isSame(json, start, end, quoted)) {
                return true;
            }
            return end - start > keyBytes.length + 2
                    && JsonText.hasEscape(json, start, end)
                    && JsonText.unescape(json, start + 1, end - 1, new TextBuffer())
                            .toString()
                            .equals(key);
        }

        @Override
        public String toString() {
            if (key == null || index == ANY) {
                return key != null ? "/*" : index == ANY ? "[*]" : "[" + index + "]";
            }
            return stepTo(key);
        }
    }

    private final Step[] steps;
    private final boolean pattern;
    private @Nullable String text;

    FieldPath(List<Step> steps) {
        this(steps.toArray(Step[]::new), steps.stream().anyMatch(step -> step.index == Step.ANY));
    }

    private FieldPath(Step[] steps, boolean pattern) {
        this.steps = steps;
        this.pattern = pattern;
    }

    /** Throws an {@link IllegalArgumentException} that says how to mend the text. */
    public static FieldPath parse(String text) {
        return text.isEmpty() || text.equals("/") ? ROOT : new FieldPath(new FieldPathParser(text).steps());
    }

    /** The text of a step to this key. */
    public static String stepTo(String key) {
        boolean plain = !key.isEmpty();
        for (int i = 0; i < key.length(); i++) {
            char c = key.charAt(i);
            plain &= c == '_' || (c < 0x80 && Character.isLetterOrDigit(c));
        }
        // A bare double quote after a backslash would read as escaped by it.
        return plain
                ? "/" + key
                : "/'" + key.replace("\\", "\\\\").replace("'", "\\'").replace("\\\"", "\\\\\"") + "'";
    }

    /** Returns this path, or throws an {@link IllegalArgumentException} if it is a pattern. */
    public FieldPath requireSingle() {
        if (pattern) {
            throw new IllegalArgumentException(
                    this + " is a pattern, but one field is needed here. Name it, or quote the *.");
        }
        return this;
    }

    public boolean isPattern() {
        return pattern;
    }

    public int depth() {
        return steps.length;
    }

    public Optional<String> lastKey() {
        return depth() == 0 ? Optional.empty() : Optional.ofNullable(steps[depth() - 1].key);
    }

    public Step step(int level) {
        return steps[level];
    }

    public FieldPath child(String key) {
        return then(new Step(key, 0));
    }

    public FieldPath child(int index) {
        return then(new Step(null, index));
    }

    FieldPath then(Step step) {
        Step[] longer = Arrays.copyOf(steps, steps.length + 1);
        longer[steps.length] = step;
        FieldPath child = new FieldPath(longer, pattern || step.index == Step.ANY);
        child.text = text == null ? null : Notes.child(text, step.toString());
        return child;
    }

    /**
     * What this path or pattern led to before the field at {@code from} was moved to {@code to}. It is empty if the path
     * leads neither into the moved field nor to a container of it.
     */
    public Optional<FieldPath> beforeMove(FieldPath from, FieldPath to) {
        for (int level = 0; level < Math.min(depth(), to.depth()); level++) {
            if (!steps[level].covers(to.steps[level])) {
                return Optional.empty();
            }
        }
        FieldPath former = from;
        for (int level = to.depth(); level < depth(); level++) {
            former = former.then(steps[level]);
        }
        return Optional.of(former);
    }

    /** Whether the path with this text is this one or lies below it. */
    public boolean holds(String other) {
        String own = toString();
        return depth() == 0
                || (other.startsWith(own)
                        && (other.length() == own.length() || "/[".indexOf(other.charAt(own.length())) >= 0));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FieldPath path && toString().equals(path.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    /** The one spelling that every way of writing this path comes to. */
    @Override
    public String toString() {
        String known = text;
        if (known == null) {
            known = depth() == 0
                    ? "/"
                    : Arrays.stream(steps).map(Step::toString).collect(Collectors.joining());
            text = known;
        }
        return known;
    }
}
