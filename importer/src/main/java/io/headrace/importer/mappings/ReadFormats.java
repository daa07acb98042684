package io.headrace.importer.mappings;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.value.FieldPath;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Carries over the data format of an origin or a parser. */
final class ReadFormats {
    /** The settings of each format, which are inactive with any other. Writers use the same names. */
    private static final Map<String, String> SETTINGS = Map.of(
            "TEXT", "text\\w+|useCustomDelimiter|customDelimiter|includeCustomDelimiterInTheText",
            "JSON", "json\\w+",
            "DELIMITED", "csv\\w+|multiCharacter\\w+|parseNull|nullConstant",
            "XML",
                    "xml\\w+|preserveRootElement|includeFieldXpathAttributes|xPathNamespaceContext|outputFieldAttributes",
            "LOG",
                    "log(Mode|Max\\w+|4j\\w+)|retainOriginalLine|customLogFormat|regex|fieldPathsToGroupName|grok\\w+|onParseError|maxStackTraceLines|enableLog4j\\w+",
            "AVRO",
                    "avro(Schema\\w*|Compression|SkipUnionIndex)|schema(InMessage|Registry\\w+|LookupMode|Id)|subject\\w*|registerSchema|includeSchema|basicAuth(UserInfo\\w*)?",
            "WHOLE_FILE",
                    "wholeFile\\w+|verifyChecksum|fileNameEL|includeChecksumInTheEvents|checksumAlgorithm|permissionEL",
            "",
                    "proto\\w+File|messageType|isDelimited|binary\\w+|datagramMode|typesDbPath|convertTime|excludeInterval|authFilePath|netflow\\w+|\\w*[tT]emplateCache\\w+|excel\\w+|parquet\\w+");

    private static final Map<String, String> DELIMITERS =
            Map.of("CSV", ",", "RFC4180", ",", "EXCEL", ",", "POSTGRES_CSV", ",", "TDF", "\t");

    private ReadFormats() {}

    /** Sets the step's format, and adds any stages that give its records the layout that StreamSets gives them. */
    static void carry(Options options, Draft draft, Step step) {
        carry(options.choice("dataFormat", "JSON"), options, draft, step);
    }

    static void carry(String format, Options options, Draft draft, Step step) {
        skipOthers(format, options);
        String compression = options.choice("compression|fileCompression", "NONE");
        options.skip("filePatternInArchive");
        if (compression.contains("ARCHIVE")) {
            draft.undecided("Headrace does not read zip or tar archives. Unpack them first.");
        } else if (!compression.equals("NONE")) {
            draft.note("Headrace decompresses gzip and zstd. A file in any other compression becomes an error record.");
        }
        String charset = options.text("charset");
        boolean takesCharset = Set.of("TEXT", "DELIMITED", "XML", "LOG").contains(format);
        if (charset != null && !charset.equalsIgnoreCase("UTF-8")) {
            if (takesCharset) {
                step.put("charset", charset);
            } else if (format.equals("JSON")) {
                draft.undecided("Headrace reads JSON only in Unicode. Convert the input to UTF-8.");
            }
        }
        switch (format) {
            case "JSON" -> json(options, step);
            case "SDC_JSON" -> step.put("format", "sdc");
            case "TEXT" -> text(options, step);
            case "DELIMITED" -> delimited(options, draft, step);
            case "XML" -> xml(options, draft, step);
            case "LOG" -> LogFormats.carry(options, draft, step);
            case "AVRO" -> avro(options, draft, step);
            default -> other(format, options, draft, step);
        }
    }

    static void skipOthers(String format, Options options) {
        SETTINGS.forEach((owner, names) -> {
            if (!owner.equals(format)) {
                options.skip(names);
            }
        });
    }

    /** The delimiter of a delimited format. Headrace quotes as RFC 4180 does, so any other quoting is reported. */
    static @Nullable String delimiter(Options options, Draft draft) {
        String dialect = options.choice("csvFileFormat", "CSV");
        String custom = options.choice("csvCustomDelimiter", "|");
        String quote = options.choice("csvCustomQuote", "\"");
        String escape = options.choice("csvCustomEscape", "\"");
        options.skip("multiCharacter\\w+");
        if (!dialect.equals("CUSTOM")) {
            options.skip("csvEnableComments|csvQuoteMode");
            if (!DELIMITERS.containsKey(dialect)) {
                draft.lacks("csvFileFormat", dialect);
            }
            return DELIMITERS.get(dialect);
        }
        if (!quote.equals("\"")) {
            draft.lacks("csvCustomQuote", "");
        }
        if (!escape.equals("\"")) {
            draft.note(
                    "A quote inside a cell is written twice, as in RFC 4180. The escape character is ordinary text.");
        }
        return custom;
    }

    private static void json(Options options, Step step) {
        options.skip("jsonContent"); // Headrace reads both an array and a series of values.
        step.put("format", "json");
    }

    private static void text(Options options, Step step) {
        options.skip("customDelimiter|includeCustomDelimiterInTheText");
        step.put("format", "text");
    }

    private static void delimited(Options options, Draft draft, Step step) {
        options.choice("csvParser", "LEGACY_PARSER", Map.of("LEGACY_PARSER", true));
        options.choice("csvRecordType", "LIST_MAP", Map.of("LIST_MAP", true));
        options.skip("csvUnivocity\\w+|csvExtraColumnPrefix|csvCommentMarker|csvIgnoreEmptyLines");
        String header = options.choice("csvHeader", "NO_HEADER");
        int skipped = options.take("csvSkipStartLines").asInt() + (header.equals("IGNORE_HEADER") ? 1 : 0);
        step.put("format", "csv")
                .put("delimiter", delimiter(options, draft))
                .put("skipLines", skipped > 0 ? skipped : null);
        if (!header.equals("WITH_HEADER")) {
            step.put("header", false);
            // Headrace names such columns column1, column2 and so on. StreamSets names them 0, 1 and so on.
            cellStage(draft, step).put("name", "${str:replace(f:name(), 'column', '') - 1}");
        }
        String nullText = options.choice("nullConstant", "\\\\N");
        if (options.flag("parseNull", false)) {
            cellStage(draft, step)
                    .put("where", "${f:value() == " + Expressions.quote(nullText) + "}")
                    .put("value", "${null}");
        }
    }

    private static Step cellStage(Draft draft, Step reader) {
        return draft.addStage("map").put("fields", List.of(below(reader, "/*")));
    }

    private static void xml(Options options, Draft draft, Step step) {
        String element = options.text("xmlRecordElement");
        step.put("format", "xml")
                .put("recordElement", element)
                .put("xpaths", options.flag("includeFieldXpathAttributes", false));
        if (element != null && element.matches(".*(\\[|\\*|//).*")) {
            draft.undecided("recordElement takes a name or a path of names, and no other XPath. Add a filter stage.");
        }
        if (!options.flag("preserveRootElement", false)) {
            return;
        }
        if (element == null) {
            draft.undecided("StreamSets puts the record under the name of the root element, which the export does not"
                    + " give. Add a rename stage with fields: {/: /NAME}.");
        } else {
            String name = element.replaceFirst(".*/", "");
            draft.addStage("rename")
                    .put("fields", Map.of(step.keys().getOrDefault("into", "/"), below(step, FieldPath.stepTo(name))));
            draft.note("The record is put under " + Names.quote(name)
                    + ", without any namespace prefix that the element has in the document.");
        }
    }

    private static void avro(Options options, Draft draft, Step step) {
        boolean isInData = options.flag("schemaInMessage", false);
        String schema = options.text("avroSchema");
        String origin = options.choice("avroSchemaSource", isInData || schema == null ? "SOURCE" : "INLINE");
        step.put("format", "avro")
                .put("schema", origin.equals("INLINE") ? schema : null)
                .put("skipUnionIndexes", options.flag("avroSkipUnionIndex", false));
        if (origin.equals("REGISTRY")) {
            KafkaMappings.registry(options, draft, step);
        }
        options.skip(requireNonNull(SETTINGS.get("AVRO")));
    }

    private static void other(String format, Options options, Draft draft, Step step) {
        if (format.equals("PARQUET")) {
            step.put("format", "parquet");
        } else if (format.equals("WHOLE_FILE") && FileMappings.onlyConvertsToParquet(draft.pipeline())) {
            step.put("format", "avro");
        } else {
            options.skip(requireNonNull(SETTINGS.get("WHOLE_FILE")));
            draft.undecided("Headrace does not read the data format " + format
                    + ". See docs/reference/formats.md for those that it reads.");
        }
    }

    /** A path inside the value that a source or a parse stage produces. */
    private static String below(Step reader, String path) {
        return reader.keys().getOrDefault("into", "/").toString().replaceFirst("^/$", "") + path;
    }
}
