package io.headrace.server.config;

import io.headrace.engine.config.Secret;
import io.headrace.kit.config.StandIn;
import io.headrace.kit.config.StandIns;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Scope;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps track of the settings that have a {@link StandIns stand-in} for a value, in a config that is loaded without its secrets. */
final class MissingSecrets {
    /** The settings that name a key or certificate, which a checkout usually lacks. */
    private static final Pattern KEY_FILE = Pattern.compile(".*\\.(key|privateKey|credentials|ca)");

    private final boolean isAllowed;
    private final Set<String> keys = new LinkedHashSet<>();

    /** Those of the keys without which a component cannot load its credentials or make its client. */
    private final Set<String> accessKeys = new HashSet<>();

    MissingSecrets(boolean isAllowed) {
        this.isAllowed = isAllowed;
    }

    boolean isIn(String text) {
        return isAllowed && StandIns.areIn(text);
    }

    /** Notes a setting's text if it has a stand-in, and gives that the form that the setting needs. */
    String shape(String text, Class<?> type, @Nullable RecordComponent part, String key) {
        if (!isIn(text)) {
            return text;
        }
        StandIn form = formOf(type, part);
        note(key, form != null || type == Secret.class || type == Path.class);
        return form == null ? text : StandIns.shape(text, text, form);
    }

    /** The same for an expression, of which only the start needs a form. */
    Expression shape(Expression expression, @Nullable RecordComponent part, String key, Scope scope) {
        StandIn form = formOf(Expression.class, part);
        String filled = !isAllowed || form == null
                ? ""
                : expression.pieces().stream()
                        .limit(1)
                        .filter(start -> !start.needsRecord())
                        .map(start -> Expression.fill(start.toString(), scope))
                        .findAny()
                        .orElse("");
        if (form == null || !isIn(filled)) {
            return expression;
        }
        note(key, true);
        return Expression.parse(StandIns.shape(expression.toString(), filled, form), scope);
    }

    void noteKeyFile(@Nullable Object value, String key) {
        if (isAllowed && value instanceof Path file && KEY_FILE.matcher(key).matches() && Files.notExists(file)) {
            note(key, true);
        }
    }

    /** Whether the component at this key has all that it needs to be tried out. */
    boolean canVerify(String key) {
        return accessKeys.stream().noneMatch(each -> each.startsWith(key + "."));
    }

    /** What to add to a problem with this setting or section, if a stand-in may be the cause. */
    String advice(String key) {
        return keys.stream().anyMatch(each -> each.equals(key) || each.startsWith(key + "."))
                ? " If an unset variable is the cause, set it to any value of the right form."
                : "";
    }

    List<String> keys() {
        return List.copyOf(keys);
    }

    private void note(String key, boolean isForAccess) {
        keys.add(key);
        if (isForAccess) {
            accessKeys.add(key);
        }
    }

    private static @Nullable StandIn formOf(Class<?> type, @Nullable RecordComponent part) {
        StandIn own = part == null ? null : part.getAnnotation(StandIn.class);
        return own != null ? own : type.getAnnotation(StandIn.class);
    }
}
