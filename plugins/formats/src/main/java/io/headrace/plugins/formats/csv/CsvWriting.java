package io.headrace.plugins.formats.csv;

import io.headrace.engine.config.Setting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options for writing CSV and TSV. */
public record CsvWriting(
        @Setting(doc = "CSV: what separates the cells. Left out, it is a comma, or for TSV a tab.", optional = true)
        @Nullable
        Delimiter delimiter,

        @Setting(doc = "CSV: whether the first row names the columns.", fallback = "true")
        boolean header,

        @Setting(doc = "CSV: the columns, in order. Left out, they are all the fields of a file's records.")
        List<String> columns,

        @Setting(
                doc = "CSV: whether to put an apostrophe before text that a spreadsheet would run as a formula.",
                fallback = "false")
        boolean escapeFormulas) {}
