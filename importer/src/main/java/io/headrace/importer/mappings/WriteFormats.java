package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Carries over the data format of a destination. */
final class WriteFormats {
    private WriteFormats() {}

    /** For a target that writes files or objects. */
    static void toFiles(Options options, Draft draft, Step step) {
        String format = options.choice("dataFormat", "JSON");
        ReadFormats.skipOthers(format, options);
        noteTimes(format, draft);
        switch (format) {
            case "JSON" -> options.choice("jsonMode", "MULTIPLE_OBJECTS", Map.of("MULTIPLE_OBJECTS", true));
            case "SDC_JSON" -> step.put("format", "sdc");
            case "TEXT" -> step.put("format", "text").put("textField", textField(options));
            case "DELIMITED" -> delimited(options, draft, step);
            case "AVRO" -> avro(options, draft, step);
            default -> other(format, options, draft, step);
        }
    }

    /** For a target that sends each record as a message, in one of the formats that it has. */
    static void toMessages(String format, Options options, Draft draft, Step step, Map<String, String> formats) {
        ReadFormats.skipOthers(format, options);
        noteTimes(format, draft);
        step.put("format", formats.get(format));
        options.skip("jsonMode");
        if (!formats.containsKey(format)) {
            draft.undecided("This target does not write the data format " + format + ". Use "
                    + String.join(" or ", new TreeSet<>(formats.values())) + ".");
            ReadFormats.skipOthers("", options);
        } else if (format.equals("TEXT") && !"/text".equals(textField(options))) {
            draft.undecided("This target writes the field /text. Add a rename stage that moves the text there.");
        }
    }

    private static void noteTimes(String format, Draft draft) {
        if (format.matches("JSON|DELIMITED|TEXT")) {
            draft.note(
                    "A date or time is written as ISO 8601 text. To write milliseconds since 1970, convert it to a long first.");
        }
    }

    private static @Nullable String textField(Options options) {
        options.choice("textRecordSeparator", "\\n", Map.of("\\n", true));
        options.choice("textFieldMissingAction", "ERROR", Map.of("ERROR", true));
        return options.path("textFieldPath");
    }

    private static void delimited(Options options, Draft draft, Step step) {
        String delimiter = ReadFormats.delimiter(options, draft);
        step.put("format", "csv")
                .put("delimiter", ",".equals(delimiter) ? null : delimiter)
                .put("header", options.choice("csvHeader", "NO_HEADER").equals("WITH_HEADER"));
        options.choice("csvQuoteMode", "MINIMAL", Map.of("MINIMAL", true));
        options.skip("csvReplaceNewLinesString");
        if (options.flag("csvReplaceNewLines", false)) {
            draft.note("A cell keeps its line breaks, inside quotes. They are not replaced.");
        }
    }

    private static void avro(Options options, Draft draft, Step step) {
        String schema = options.choice("avroSchema", "");
        boolean wasInHeader = options.flag("avroSchemaInHeader", false);
        String origin = options.choice("avroSchemaSource", wasInHeader ? "HEADER" : "INLINE");
        step.put("format", "avro")
                .put("schema", origin.equals("INLINE") ? draft.constant(schema) : null)
                .put("schemaInHeader", origin.equals("HEADER"))
                .put(
                        "compression",
                        options.choice(
                                "avroCompression",
                                "NULL",
                                Map.of("NULL", "none", "SNAPPY", "snappy", "DEFLATE", "gzip")));
        if (origin.equals("INLINE")) {
            AvroFit.addStages(draft.resolve(schema), draft);
        } else if (origin.equals("REGISTRY")) {
            draft.undecided("A target that writes files reads no schema registry. Put the schema's text in 'schema'.");
        }
        options.skip("includeSchema|schema(Registry\\w+|LookupMode|Id)|subject\\w*|basicAuthUserInfo\\w*");
    }

    private static void other(String format, Options options, Draft draft, Step step) {
        if (format.equals("WHOLE_FILE") && FileMappings.onlyConvertsToParquet(draft.pipeline())) {
            step.put("format", "parquet");
        } else {
            draft.undecided("The data format " + format
                    + " was not carried over. See docs/reference/formats.md for those that Headrace writes.");
        }
        ReadFormats.skipOthers("", options);
    }
}
