package io.headrace.plugins.formats.csv;

import io.headrace.engine.config.Setting;
import io.headrace.kit.format.ReadOptions;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options for reading CSV and TSV. */
public record CsvReading(
        @Setting(doc = ReadOptions.CHARSET_DOC, optional = true) @Nullable
        Charset charset,

        @Setting(
                doc = "CSV: what separates the cells. Left out, it is found among comma, semicolon, tab and bar.",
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
        Integer skipLines) {
    boolean hasHeader() {
        return header == null ? columns.isEmpty() : header;
    }
}
