package io.headrace.kit.format;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.config.Settings;
import java.lang.reflect.RecordComponent;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How input is read. The names are the same in a config and in a URL. */
public record ReadOptions(
        @Setting(
                doc = "Text, CSV and XML: the character set. Left out, UTF-8, UTF-16 and Windows-1252 are told apart.",
                optional = true)
        @Nullable
        Charset charset,

        @Setting(
                doc = "CSV: what parts the cells. Left out, it is found among comma, semicolon, tab and bar.",
                optional = true)
        @Nullable
        Delimiter delimiter,

        @Setting(
                doc = "CSV: whether the first row names the columns. Left out, it does unless columns is set.",
                optional = true)
        @Nullable
        Boolean header,

        @Setting(doc = "CSV: the columns' names.") List<String> columns,

        @Setting(
                doc = "CSV: how many lines stand above the header. Left out, a title is recognised.",
                optional = true,
                min = "0")
        @Nullable
        Integer skipLines,

        @Setting(
                doc =
                        "XML: the name or /path/of/names of the elements that are records. Left out, the document is one record.",
                optional = true)
        @Nullable
        String recordElement,

        @Setting(
                doc =
                        "XML: whether to give fields an xpath attribute, and records an xmlns attribute for each namespace.",
                fallback = "false")
        boolean xpaths,

        @Setting(doc = "Avro: the schema of messages that are not in a container file.", optional = true) @Nullable
        String schema,

        @Setting(
                doc = "Avro and Parquet: whether to leave out the avro.union.typeIndex attributes.",
                fallback = "false")
        boolean skipUnionIndexes,

        @Setting(doc = "") EnvelopeOptions changes)
        implements Inlined {

    public static final ReadOptions DEFAULTS = Settings.defaults(ReadOptions.class);

    /** Takes those of these values that are options. A list has commas between its items, and a map's entry is named map.key. */
    public static ReadOptions of(Map<String, String> values) {
        for (String name : names()) {
            if (values.keySet().stream()
                    .anyMatch(given ->
                            !given.equals(name) && given.replaceAll("[-_]", "").equalsIgnoreCase(name))) {
                throw new HeadraceException(
                        ErrorCode.BAD_PARAMETER, "An option is misspelt. Write it as " + name + ".");
            }
        }
        try {
            return Settings.of(ReadOptions.class, values);
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(ErrorCode.BAD_PARAMETER, String.valueOf(e.getMessage()));
        }
    }

    public static List<String> names() {
        return Stream.of(ReadOptions.class, EnvelopeOptions.class)
                .flatMap(type -> Stream.of(type.getRecordComponents()))
                .filter(part -> part.getType() != EnvelopeOptions.class)
                .map(RecordComponent::getName)
                .toList();
    }

    public boolean hasHeader() {
        return header == null ? columns.isEmpty() : header;
    }
}
