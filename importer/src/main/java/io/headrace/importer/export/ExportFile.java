package io.headrace.importer.export;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.kit.IoErrors;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** The pipelines in an exported file, and the names of a zip's other entries. */
public record ExportFile(List<Pipeline> pipelines, List<String> otherEntries) {
    private static final int NEWEST_SCHEMA = 6;
    private static final String FIX = " In StreamSets, select the pipeline and choose Export.";
    private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** Reads a file, and throws a {@link HeadraceException} if it cannot be read or holds no pipeline. */
    public static ExportFile read(Path file) {
        ExportFile export = new ExportFile(new ArrayList<>(), new ArrayList<>());
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            in.mark(2);
            boolean isZip = in.read() == 'P' && in.read() == 'K';
            in.reset();
            if (isZip) {
                export.addEntries(file);
            } else {
                export.add(file.toString(), in);
            }
        } catch (ZipException e) {
            throw refusal(file + " is a damaged zip: " + e.getMessage() + ". Download or export it again.");
        } catch (IOException e) {
            throw refusal("cannot read " + file + ": " + IoErrors.describe(e));
        }
        if (export.pipelines.isEmpty()) {
            throw refusal(file + " holds no StreamSets pipeline." + FIX);
        }
        return export;
    }

    private void addEntries(Path file) throws IOException {
        // Every byte is valid in this character set, so a name from Windows cannot make the zip unreadable.
        try (ZipFile zip = new ZipFile(file.toFile(), ISO_8859_1)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String name = entry.getName();
                if (entry.isDirectory() || name.startsWith("__MACOSX/")) {
                    continue;
                }
                try (InputStream in = zip.getInputStream(entry)) {
                    if (!name.toLowerCase(Locale.ROOT).endsWith(".json")
                            || !add(Names.quote(name) + " in " + file, in)) {
                        otherEntries.add(name);
                    }
                }
            }
        }
    }

    /** Returns whether the JSON is a pipeline. */
    private boolean add(String place, InputStream in) throws IOException {
        JsonNode root;
        try {
            root = JSON.readTree(in);
        } catch (JsonProcessingException e) {
            // The parser's own message quotes the file, which may hold a password.
            JsonLocation at = requireNonNullElse(e.getLocation(), JsonLocation.NA);
            throw refusal(place + " is not one whole JSON document in UTF-8: see line " + at.getLineNr() + ", column "
                    + at.getColumnNr() + "." + FIX);
        }
        JsonNode pipeline = root.has("pipelineConfig") ? root.path("pipelineConfig") : root;
        if (!pipeline.path("stages").isArray()
                || !pipeline.path("schemaVersion").isInt()) {
            return false;
        }
        int version = pipeline.path("schemaVersion").asInt();
        if (version > NEWEST_SCHEMA) {
            throw refusal(place + " has schema version " + version + ", and Headrace reads versions 1 to "
                    + NEWEST_SCHEMA + ". Export it from an older Data Collector.");
        }
        return pipelines.add(Pipeline.of(pipeline, root.path("pipelineRules")));
    }

    private static HeadraceException refusal(String message) {
        return new HeadraceException(ErrorCode.BAD_PARAMETER, message);
    }
}
