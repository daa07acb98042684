package io.headrace.kit.format;

import io.headrace.engine.Limits;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.FormatType;
import io.headrace.kit.schema.SchemaOptions;
import io.headrace.kit.schema.Shape;
import org.jspecify.annotations.Nullable;

/** A format whose files have a schema. A record keeps its schema in the attribute {@code <format>Schema}. */
public interface SchemaFormat extends FormatType.Writable<SchemaFormat.SchemaWriting> {
    String AVRO_SCHEMA = "avroSchema";
    String PARQUET_SCHEMA = "parquetSchema";
    String UNION_INDEXES_DOC = "Avro and Parquet: whether to leave out the avro.union.typeIndex attributes.";

    /** The writing options of such a format. */
    record SchemaWriting(
            @Setting(doc = WriteOptions.COMPRESSION_DOC, fallback = "snappy")
            WriteOptions.Compression compression,

            @Setting(
                    doc =
                            "Avro and Parquet: the schema. With neither this nor schemaInHeader, each file's is inferred.",
                    optional = true)
            @Nullable
            String schema,

            @Setting(
                    doc =
                            "Avro and Parquet: whether each record's avroSchema or parquetSchema attribute is its schema.",
                    fallback = "false")
            boolean schemaInHeader) {
        public SchemaWriting {
            if (schemaInHeader && schema != null) {
                throw new IllegalArgumentException("schemaInHeader replaces schema. Keep one of them.");
            }
        }
    }

    /** A format whose values also travel without their schema, as messages. */
    interface OfMessages extends SchemaFormat {
        /** A reader of the values of one schema. A bad schema is an {@link IllegalArgumentException}. */
        MessageReader.BareValueReader bareReader(String schema, ReadOptions options, Limits limits);
    }

    /** The text of a schema that fits this shape. */
    String schemaOf(Shape shape, SchemaOptions options);

    @Override
    default Class<SchemaWriting> writingType() {
        return SchemaWriting.class;
    }
}
