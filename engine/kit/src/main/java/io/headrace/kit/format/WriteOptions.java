package io.headrace.kit.format;

import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a target's format is written. */
public record WriteOptions(
        @Setting(
                doc = "How files are compressed. Left out, it is snappy for Avro and Parquet, and otherwise none.",
                optional = true)
        @Nullable
        Compression compression,

        @Setting(
                doc = "Avro and Parquet: the schema. With neither this nor schemaInHeader, each file's is inferred.",
                optional = true)
        @Nullable
        String schema,

        @Setting(
                doc = "Avro and Parquet: whether each record's avroSchema or parquetSchema attribute is its schema.",
                fallback = "false")
        boolean schemaInHeader,

        @Setting(doc = "CSV: what parts the cells. Left out, it is a comma, or for TSV a tab.", optional = true)
        @Nullable
        Delimiter delimiter,

        @Setting(doc = "CSV: whether the first row names the columns.", fallback = "true")
        boolean header,

        @Setting(doc = "CSV: the columns, in order. Left out, they are all the fields of a file's records.")
        List<String> columns,

        @Setting(
                doc = "CSV: whether to put an apostrophe before text that a spreadsheet would run as a formula.",
                fallback = "false")
        boolean escapeFormulas,

        @Setting(doc = "XML: the element that each record is written as.", fallback = "record")
        String recordElement)
        implements Inlined {

    /** A compression. Avro and Parquet apply it inside the file. */
    public enum Compression {
        NONE,
        GZIP,
        ZSTD,
        SNAPPY
    }

    public WriteOptions {
        if (schemaInHeader && schema != null) {
            throw new IllegalArgumentException("schemaInHeader replaces schema. Keep one of them.");
        }
    }

    public Compression compressionOf(Format format) {
        return compression != null ? compression : format.hasSchema() ? Compression.SNAPPY : Compression.NONE;
    }

    /** Throws an {@link IllegalArgumentException} if they do not suit this format. */
    public void check(Format format) {
        if (!format.hasSchema() && (schemaInHeader || schema != null || compression == Compression.SNAPPY)) {
            throw new IllegalArgumentException(
                    "schema, schemaInHeader and snappy are for avro and parquet, and the format is " + format.word()
                            + ". Set format, or compress with gzip or zstd.");
        }
        if (!format.isBuiltIn()) {
            format.plugin().encoder(this);
        }
    }
}
