package io.headrace.importer.mappings;

import io.headrace.engine.Names;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries over the log formats as patterns, which give strings as StreamSets does. */
final class LogFormats {
    /** An escape, a character class, or the bracket that opens a numbered group. */
    private static final Pattern REGEX_PART = Pattern.compile("\\\\.|\\[\\^?]?(?:\\\\.|[^]\\\\])*+]|\\((?!\\?)");

    private LogFormats() {}

    static void carry(Options options, Draft draft, Step step) {
        String mode = options.choice("logMode", "COMMON_LOG_FORMAT");
        switch (mode) {
            case "COMMON_LOG_FORMAT" -> step.put("format", "grok").put("linePattern", "%{COMMONAPACHELOG}");
            case "COMBINED_LOG_FORMAT" -> step.put("format", "grok").put("linePattern", "%{COMBINEDAPACHELOG}");
            case "GROK" -> {
                step.put("format", "grok").put("linePattern", options.text("grokPattern"));
                if (!options.choice("grokPatternDefinition", "").isBlank()) {
                    draft.undecided(
                            "Grok definitions were not carried over. Write each in linePattern, as (?<field>regex).");
                }
            }
            case "REGEX" -> step.put("format", "grok").put("linePattern", withNames(options, draft));
            default ->
                draft.undecided("The log format " + mode
                        + " was not carried over. Use the format cef, or grok with a linePattern.");
        }
        if (options.flag("retainOriginalLine", false) && step.keys().get("linePattern") instanceof String pattern) {
            step.put("linePattern", "^(?<originalLine>.*?(?:" + pattern + ").*)");
        }
        draft.note("A part of the pattern that a line lacks gives no field, and not a null field.");
        options.skip(
                "log4j\\w+|customLogFormat|regex|fieldPathsToGroupName|grok\\w+|onParseError|maxStackTraceLines|enableLog4j\\w+");
    }

    /** Gives each numbered group the name of its field. */
    private static String withNames(Options options, Draft draft) {
        Map<Integer, String> names = new HashMap<>();
        for (Options row : options.rows("fieldPathsToGroupName")) {
            String name = row.choice("fieldPath", "").replaceFirst("^/", "");
            if (!name.matches("[A-Za-z]\\w*") || names.put(row.take("group").asInt(), name) != null) {
                draft.undecided("The field " + Names.quote(name)
                        + " cannot be the name of a group. Name the group in linePattern, and add a rename stage.");
            }
        }
        AtomicInteger group = new AtomicInteger();
        return draft.constant(REGEX_PART.matcher(options.choice("regex", "")).replaceAll(part -> {
            String name = part.group().equals("(") ? names.get(group.incrementAndGet()) : null;
            return Matcher.quoteReplacement(name == null ? part.group() : "(?<" + name + ">");
        }));
    }
}
