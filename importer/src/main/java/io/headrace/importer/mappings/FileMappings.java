package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Parameters;
import io.headrace.importer.draft.Step;
import io.headrace.importer.export.Pipeline;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;

/** The stages that read and write local files. */
final class FileMappings {
    private static final Map<String, String> AFTER = Map.of("NONE", "keep", "ARCHIVE", "archive", "DELETE", "delete");
    private static final String FILES_DIFFER =
            "Headrace names each file after its flow, target and sequences. Unless the"
                    + " config says otherwise, it finishes a file at 256 MiB, at 15 minutes, or after 30 seconds without a record.";

    private FileMappings() {}

    static void directory(Options options, Draft draft) {
        Step step = draft.addSource("directory")
                .put("path", options.text("spoolDir"))
                .put("pattern", options.text("filePattern"))
                .put("recursive", options.flag("processSubdirectories", false));
        if (options.choice("pathMatcherMode", "GLOB").equals("REGEX")) {
            draft.undecided("The file name pattern is a regular expression. Write 'pattern' as a glob, such as *.csv.");
        }
        noteOrder(options.choice("useLastModified", "LEXICOGRAPHICAL"), draft);
        afterReading(options, step, "archiveDir");
        if (!options.choice("errorArchiveDir", "").isEmpty()) {
            draft.note(
                    "A file that cannot be read is reported in the source's error stream, and is not moved to the error directory.");
        }
        ReadFormats.carry(options, draft, step);
    }

    static void tail(Options options, Draft draft) {
        Step step = draft.addSource("tail");
        List<Options> files = options.rows("fileInfos");
        if (files.size() == 1) {
            Options file = files.get(0);
            String path = file.choice("fileFullPath", "").replace("${PATTERN}", "*");
            int slash = draft.resolve(path).equals(path) || !path.endsWith("}") ? path.lastIndexOf('/') : -1;
            if (slash < 0 || path.lastIndexOf('*', slash) >= 0) {
                draft.undecided("Give the log's folder in 'path', and its name in 'pattern'.");
            } else {
                // Rotation adds to the end of the name, and Headrace finds the rotated files by their content.
                step.put("path", draft.constant(path.substring(0, Math.max(slash, 1))))
                        .put("pattern", draft.constant(path.substring(slash + 1) + (path.contains("*") ? "" : "*")));
            }
            step.put("tag", file.text("tag"));
            file.skip("fileRollMode|patternForToken");
        } else {
            files.forEach(file -> file.skip(".*"));
            draft.undecided("The stage follows " + files.size() + " logs. Write a tail source for each folder.");
        }
        String firstLine = options.text("multiLineMainPattern");
        step.put("multiline", firstLine == null ? null : Map.of("start", firstLine));
        options.skip("archiveDir");
        ReadFormats.carry(options, draft, step);
    }

    static void localFiles(Options options, Draft draft) {
        Step step = draft.addTarget("files");
        String template = options.expression("dirPathTemplate");
        if (options.flag("dirPathTemplateInHeader", false)) {
            step.put("directoryInHeader", true);
            draft.undecided(
                    "The target writes only below 'root'. Set it to a folder that holds every targetDirectory.");
        } else if (template != null && !splitRoot(template, draft, step)) {
            draft.undecided(
                    "The directory template starts with a value of the record. Set 'root' to the folder that holds every directory.");
        }
        options.choice("fileType", "TEXT", Map.of("TEXT", true, "WHOLE_FILE", true));
        String compression = options.choice("compression", "NONE", Map.of("NONE", "none", "GZIP", "gzip"));
        step.put("compression", "none".equals(compression) ? null : compression);
        WriteFormats.toFiles(options, draft, step);
        Object megabytes = options.positive("maxFileSize");
        String idle = options.duration("idleTimeout", "s");
        String rollHeader = options.text("rollHeaderName");
        step.put("maxRecords", options.positive("maxRecordsPerFile"))
                .put("maxBytes", megabytes == null ? null : megabytes + "MiB")
                .put("maxIdle", "1h".equals(idle) ? null : idle) // StreamSets' default is nobody's choice.
                .put("rollAttribute", options.flag("rollIfHeader", false) ? rollHeader : null);
        if (timeBasis(options, step)) {
            step.put("lateLimit", options.duration("lateRecordsLimit", "s"));
            if (options.choice("lateRecordsAction", "").equals("SEND_TO_LATE_RECORDS_FILE")) {
                step.put("late", "file");
                draft.note("Late records go to the folder 'late' below the root, since a target writes nowhere else.");
            }
        }
        options.skip("lateRecords\\w+|otherCompression");
        noteNames(options, draft);
    }

    static void errorFiles(Options options, Draft draft) {
        Object megabytes = options.positive("maxFileSizeMbs");
        draft.addTarget("files")
                .put("root", options.text("directory"))
                .put("format", "sdc")
                .put("maxAge", options.duration("rotationIntervalSecs", "s"))
                .put("maxBytes", megabytes == null ? null : megabytes + "MiB");
        noteNames(options, draft);
    }

    static void wholeFileTransformer(Options options, Draft draft) {
        if (onlyConvertsToParquet(draft.pipeline())) {
            draft.note(
                    "The records pass through the journal, so the Parquet files do not match the Avro files one for one. Each file's schema is inferred from its records.");
        } else {
            draft.addStage(null);
            draft.undecided(
                    "Headrace moves records, not whole files. Read the files with 'format: avro', and write them with 'format: parquet'.");
        }
        options.skip("jobType|uniquePrefix|fileNameSuffix");
    }

    /** Whether the pipeline reads whole Avro files, converts them and writes them, with no stage that sees a file. */
    static boolean onlyConvertsToParquet(Pipeline pipeline) {
        return pipeline.stages().size() == 3
                && pipeline.stages().stream()
                        .anyMatch(stage -> stage.className().startsWith("WholeFileTransformer"));
    }

    static void afterReading(Options options, Step step, String archiveSetting) {
        String after = options.choice("postProcessing", "NONE", AFTER);
        if ("archive".equals(after)) {
            step.put("archiveTo", options.text(archiveSetting));
        } else {
            step.put("after", "delete".equals(after) ? after : null);
            options.skip(archiveSetting + "|retentionTimeMins|postProcessBucket");
        }
    }

    static void noteOrder(String order, Draft draft) {
        if (!order.equals("TIMESTAMP")) {
            draft.note("Files are read oldest first, and not in the order of their names.");
        }
    }

    static void noteNames(Options options, Draft draft) {
        options.skip("uniquePrefix|fileNamePrefix|fileNameSuffix");
        draft.note(FILES_DIFFER);
    }

    /** Carries over the time zone and the time basis. Returns whether the basis is other than the current time. */
    static boolean timeBasis(Options options, Step step) {
        String basis = options.expression("timeDriver|timeDriverTemplate");
        boolean isOwn = basis != null && !basis.strip().equals("${time:now()}");
        step.put("timeZone", options.text("timeZoneID")).put("timeBasis", isOwn ? basis : null);
        return isOwn;
    }

    /** Splits a template into the fixed root and the directory below it. Returns whether it has a fixed root. */
    static boolean splitRoot(String template, Draft draft, Step step) {
        List<MatchResult> expressions =
                Parameters.EXPRESSION.matcher(template).results().toList();
        int variable = expressions.stream()
                .filter(each -> draft.needsRecord(each.group()))
                .mapToInt(MatchResult::start)
                .findFirst()
                .orElse(-1);
        if (variable < 0) {
            step.put("root", template);
            return true;
        }
        String masked = Parameters.EXPRESSION
                .matcher(template)
                .replaceAll(each -> "x".repeat(each.group().length()));
        int slash = masked.lastIndexOf('/', variable);
        step.put("root", slash > 0 ? template.substring(0, slash) : null)
                .put("directory", template.substring(slash + 1));
        return slash > 0;
    }
}
