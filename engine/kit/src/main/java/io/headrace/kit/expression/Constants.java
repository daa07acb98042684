package io.headrace.kit.expression;

import io.headrace.engine.value.FieldType;
import io.headrace.kit.Suggestions;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The names that stand for values. */
final class Constants {
    private static final Map<String, Object> VALUES = new TreeMap<>();

    static {
        VALUES.putAll(Map.of("true", true, "false", false));
        VALUES.putAll(Map.of("SECONDS", 1L, "MINUTES", 60L, "HOURS", 3600L));
        VALUES.putAll(Map.of("KB", 1000L, "MB", 1_000_000L, "GB", 1_000_000_000L));
        VALUES.put("NUMBER", "INTEGER");
        Arrays.stream(FieldType.values()).forEach(type -> VALUES.put(type.name(), type.name()));
    }

    private Constants() {}

    /** A config's {@code runtime} values can be named too, as StreamSets' flow parameters are. */
    static Optional<ExpressionNode> named(String name, Scope scope) {
        if (name.equals("null") || name.equals("NULL")) {
            return Optional.of(ExpressionNode.Constant.of(null));
        }
        return Optional.ofNullable(VALUES.getOrDefault(name, scope.runtime().get(name)))
                .map(ExpressionNode.Constant::of);
    }

    static String explainUnknown(String name) {
        String nearest = Suggestions.nearest(name, VALUES.keySet());
        String advice = Library.find(name) != null
                ? "Did you mean " + name + "()?"
                : Library.names().stream().anyMatch(function -> function.startsWith(name + ":"))
                        ? "A function needs its brackets, as in " + name + ":name()."
                        : name.length() > 3 && Suggestions.isNear(name, nearest)
                                ? "Did you mean " + nearest + ", or the field record:value('/" + name + "')?"
                                : "Did you mean the field record:value('/" + name + "'), or the text '" + name + "'?";
        return name + " is not a known name. " + advice;
    }
}
