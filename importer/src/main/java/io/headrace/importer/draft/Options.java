package io.headrace.importer.draft;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.headrace.kit.config.Durations;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stage's settings, as a mapping reads them. Each setting is found by the end of its dotted name, since StreamSets
 * moves settings between groups from version to version. Whatever no mapping reads is reported, so nothing is dropped
 * in silence.
 */
public final class Options {
    private final Map<String, JsonNode> unread;
    private final Draft draft;
    private final List<Options> rows = new ArrayList<>();

    Options(Map<String, JsonNode> settings, Draft draft) {
        this.unread = new LinkedHashMap<>(settings);
        this.draft = draft;
    }

    /**
     * Takes a setting as it was exported, or a missing node. A setting can be taken only once.
     *
     * @param names a regular expression, such as {@code brokerURI|metadataBrokerList} for a renamed setting
     */
    public JsonNode take(String names) {
        return unread.keySet().stream()
                .filter(name -> isNamed(name, names))
                .min(Comparator.comparingInt(String::length))
                .map(unread::remove)
                .orElse(MissingNode.getInstance());
    }

    /** Marks settings as read, because they have no effect in this stage. */
    public void skip(String names) {
        unread.keySet().removeIf(name -> isNamed(name, names));
    }

    /** Takes the settings of one group out, to be read apart from the others. */
    public Options group(String names) {
        Map<String, JsonNode> members = new LinkedHashMap<>(unread);
        members.keySet().removeIf(name -> !isNamed(name, "(" + names + ")\\..*"));
        unread.keySet().removeAll(members.keySet());
        return child(members);
    }

    public boolean flag(String names, boolean fallback) {
        return take(names).asBoolean(fallback);
    }

    /** A setting as it was exported, such as the constant of a drop-down list. */
    public String choice(String names, String fallback) {
        String text = take(names).asText("");
        return text.isEmpty() ? fallback : text;
    }

    /** Translates a choice by a table, and reports one that the table lacks. */
    public <T> @Nullable T choice(String names, String fallback, Map<String, T> table) {
        String choice = choice(names, fallback);
        if (!table.containsKey(choice)) {
            draft.lacks(names.replaceFirst("\\|.*", ""), choice);
        }
        return table.get(choice);
    }

    /** A setting that Headrace reads once, when it loads the config. Null if it is empty. */
    public @Nullable String text(String names) {
        return carry(names, draft::constant);
    }

    /** A setting that Headrace evaluates for each record. Null if it is empty. */
    public @Nullable String expression(String names) {
        return carry(names, draft::expression);
    }

    /** A credential, as a reference to the environment. Null if it is empty. */
    public @Nullable String secret(String names) {
        return carry(names, text -> draft.secret(names.replaceFirst("\\|.*", ""), text));
    }

    /** A whole number, or text that gives one. Null unless it is above 0. */
    public @Nullable Object positive(String names) {
        String text = text(names);
        return text == null || text.matches("0|-\\d+")
                ? null
                : text.matches("\\d{1,18}") ? (Object) Long.valueOf(text) : text;
    }

    /** A count of {@code unit}, which is {@code s} or {@code ms}, as a duration. Null unless it is above 0. */
    public @Nullable String duration(String names, String unit) {
        Object count = positive(names);
        if (count == null) {
            return null;
        }
        try {
            Duration duration = Durations.parse(Expression.fill(count.toString(), Scope.REMOTE) + unit);
            long seconds = duration.toMillisPart() == 0 ? duration.toSeconds() : 1;
            return duration.isZero()
                    ? null
                    : seconds % 3600 == 0
                            ? duration.toHours() + "h"
                            : seconds % 60 == 0 ? duration.toMinutes() + "m" : Durations.format(duration);
        } catch (IllegalArgumentException readsParameters) {
            return count + unit;
        }
    }

    /** A list of texts as they were exported, without the empty ones. Older versions have one text in its place. */
    public List<String> list(String names) {
        JsonNode value = take(names);
        return (value.isArray() ? value.valueStream() : Stream.of(value))
                .map(each -> each.asText(""))
                .filter(text -> !text.isBlank())
                .toList();
    }

    /** A list of field paths. */
    public List<String> paths(String names) {
        return list(names).stream().map(draft::path).toList();
    }

    /** One field path, or null if it is empty. */
    public @Nullable String path(String names) {
        return carry(names, draft::path);
    }

    /** The rows of a table of settings. */
    public List<Options> rows(String names) {
        return take(names)
                .valueStream()
                .filter(row -> !row.isEmpty())
                .map(row -> child(row.propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, Map.Entry::getValue, (a, b) -> b, LinkedHashMap::new))))
                .toList();
    }

    /** A table of keys and values, such as headers. Credentials among the values are replaced. */
    public Map<String, String> pairs(String names, UnaryOperator<String> carrier) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (JsonNode pair : take(names)) {
            String key = pair.path("key").asText("");
            String value = pair.path("value").asText("");
            if (!key.isEmpty()) {
                pairs.put(key, Secrets.isSecretName(key) ? draft.secret(key, value) : carrier.apply(value));
            }
        }
        return pairs;
    }

    /** Reports the settings that are left, and adds the names of those that only tune to {@code tuning}. */
    void reportUnread(Set<String> tuning) {
        unread.forEach((name, value) -> {
            String shortName = name.replaceFirst(".*\\.", "");
            switch (UnreadSettings.treat(name, value)) {
                case NONE -> {}
                case TUNING -> tuning.add(shortName);
                case UNDECIDED -> draft.lacks(shortName, value.asText(""));
            }
        });
        rows.forEach(row -> row.reportUnread(tuning));
    }

    private Options child(Map<String, JsonNode> settings) {
        rows.add(new Options(settings, draft));
        return rows.get(rows.size() - 1);
    }

    private @Nullable String carry(String names, UnaryOperator<String> carrier) {
        String text = take(names).asText("");
        return text.isEmpty() ? null : carrier.apply(text);
    }

    private static boolean isNamed(String name, String names) {
        return name.matches("(.*\\.)?(" + names + ")");
    }
}
