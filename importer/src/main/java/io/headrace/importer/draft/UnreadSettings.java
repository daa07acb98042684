package io.headrace.importer.draft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Decides about the settings that no mapping has read, by the table in {@code settings.txt}. */
final class UnreadSettings {
    /** What becomes of such a setting. */
    enum Treatment {
        NONE,
        TUNING,
        UNDECIDED
    }

    private record Rule(String treatment, Pattern names) {}

    private static final Set<String> OFF = Set.of("", "false", "0", "-1", "NONE");
    private static final List<Rule> RULES = load();

    private UnreadSettings() {}

    static Treatment treat(String name, JsonNode value) {
        if (isOff(value)) {
            return Treatment.NONE;
        }
        for (Rule rule : RULES) {
            if (rule.names().matcher(name).matches()) {
                if (rule.treatment().equals("tuning")) {
                    return Treatment.TUNING;
                }
                if (rule.treatment().equals("inactive") || rule.treatment().equals("=" + value.asText())) {
                    return Treatment.NONE;
                }
            }
        }
        return Treatment.UNDECIDED;
    }

    /** What to do in place of a setting. */
    static String nearestWay(String name) {
        return RULES.stream()
                .filter(rule -> rule.treatment().startsWith("way:")
                        && rule.names().matcher(name).matches())
                .map(rule -> rule.treatment().substring("way:".length()).strip())
                .findFirst()
                .orElse("Do without it, or see docs/reference/settings.md for the settings that Headrace has.");
    }

    private static boolean isOff(JsonNode value) {
        return value.isContainerNode()
                ? value.valueStream().allMatch(UnreadSettings::isOff)
                : OFF.contains(value.asText(""));
    }

    private static List<Rule> load() {
        try (InputStream in =
                requireNonNull(UnreadSettings.class.getResourceAsStream("/io/headrace/importer/settings.txt"))) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(line -> line.split(" +(?=\\S+$)", 2))
                    .map(cells -> new Rule(cells[0], Pattern.compile("(.*\\.)?(" + cells[1] + ")")))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
