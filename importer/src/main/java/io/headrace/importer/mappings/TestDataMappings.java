package io.headrace.importer.mappings;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The origins that make data for trying a pipeline out. */
final class TestDataMappings {
    private static final Set<String> KINDS = Set.of(
            "STRING",
            "INTEGER",
            "LONG",
            "FLOAT",
            "DOUBLE",
            "DECIMAL",
            "BOOLEAN",
            "DATE",
            "TIME",
            "DATETIME",
            "ZONED_DATETIME",
            "BYTE_ARRAY");

    private TestDataMappings() {}

    static void rawData(Options options, Draft draft) {
        Step step = draft.addSource("inline");
        ReadFormats.carry(options, draft, step);
        step.put("text", draft.evaluated(options.choice("rawData", "")));
        if (!options.flag("stopAfterFirstBatch", false)) {
            draft.note("The text is stored once, and not again and again. Set 'interval' to repeat it.");
        } else {
            draft.note("The text is stored once. Use 'headrace run --once' to exit afterwards.");
        }
    }

    static void generator(Options options, Draft draft) {
        Map<String, String> fields = new LinkedHashMap<>();
        for (Options row : options.rows("dataGenConfigs")) {
            String name = row.choice("field", "");
            String type = row.choice("type", "STRING");
            if (type.equals("DECIMAL")) {
                draft.note("The precision and scale of generated decimals are Headrace's own.");
            }
            row.skip("precision|scale");
            if (!KINDS.contains(type) && !type.equals("LONG_SEQUENCE")) {
                draft.undecided("The generator makes no " + type + " values for " + Names.quote(name)
                        + ". Use strings, or a script source.");
            }
            fields.put(
                    name,
                    type.equals("LONG_SEQUENCE")
                            ? "sequence"
                            : KINDS.contains(type) ? Expressions.lower(type) : "string");
        }
        draft.addSource("generator")
                .put("fields", fields)
                .put("attributes", options.pairs("headerAttributes", draft::constant))
                .put("count", options.positive("recordsToBeGenerated"))
                .put("batchSize", options.positive("batchSize"))
                .put("interval", requireNonNullElse(options.duration("delay", "ms"), "1ms"));
        options.skip("rootFieldType|eventName");
        if (!draft.stage().eventLanes().isEmpty()) {
            draft.undecided(
                    "The generator makes no event for each record. Let the steps that take its events read its stream.");
        }
    }

    static void randomRecords(Options options, Draft draft) {
        Map<String, String> fields = new LinkedHashMap<>();
        Stream.of(options.choice("fields", "a,b,c").split(",")).forEach(name -> fields.put(name.strip(), "integer"));
        draft.note("The generator makes no null values.");
        long count = options.take("maxRecordsToGenerate").asLong();
        draft.addSource("generator")
                .put("fields", fields)
                .put("count", count > 0 && count <= Integer.MAX_VALUE ? count : null)
                .put("interval", requireNonNullElse(options.duration("delay", "ms"), "1ms"));
    }
}
