package io.headrace.plugins.stages;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.SchemaFormat;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.SchemaOptions;
import io.headrace.kit.schema.Shape;
import org.jspecify.annotations.Nullable;

/** Writes a schema for each record to one of its attributes. */
public final class SchemaGenerator extends BuiltIn<SchemaGenerator.Config> {
    /** A kind of schema. */
    public enum SchemaKind {
        AVRO,
        PARQUET
    }

    /** The config of a {@code schema-generator} stage. */
    public record Config(
            @Setting(doc = "The kind of schema.", fallback = "avro")
            SchemaKind format,

            @Setting(
                    doc = "The attribute to write it to. Left out, it is avroSchema or parquetSchema.",
                    optional = true)
            @Nullable
            AttributeName attribute,

            @Setting(doc = "The schema's name, such as its table's.", fallback = "record")
            Expression name,

            @Setting(doc = "Its namespace, such as its database's name.", optional = true) @Nullable
            Expression namespace,

            @Setting(doc = "A description, for Avro.", optional = true) @Nullable
            String doc,

            @Setting(doc = "Whether every field may be null, or only those that are.", fallback = "false")
            boolean nullable) {}

    public SchemaGenerator() {
        super(
                "schema-generator",
                Config.class,
                "Writes an Avro or Parquet schema that fits the record to an attribute.");
    }

    @Override
    public Stage create(Config config, Route route) {
        Format format = Format.parse(config.format().name());
        SchemaFormat schemas = (SchemaFormat) format.type();
        AttributeName attribute = requireNonNullElse(config.attribute(), new AttributeName(format + "Schema"));
        Evaluator name = config.name().compile();
        Evaluator namespace =
                requireNonNullElse(config.namespace(), Expression.parse("")).compile();
        JsonCursor cell = new JsonCursor();
        Value text = new Value();
        return (record, out) -> {
            SchemaOptions options = new SchemaOptions(
                    name.evaluate(record).string(),
                    namespace.evaluate(record).string(),
                    requireNonNullElse(config.doc(), ""),
                    config.nullable());
            if (!cell.wrap(record.fields()).isMap()) {
                throw new RecordFault("SCHEMA_GEN_0003", JsonCursor.notAMap().getMessage());
            }
            Shape shape = new Shape();
            shape.widen(cell);
            if (shape.type() != FieldType.MAP) {
                throw new RecordFault(
                        "SCHEMA_GEN_0003",
                        "The record has no fields, or too many, to make a schema of. Filter it out, or use a keep stage.");
            }
            record.attributes().set(attribute, text.set(schemas.schemaOf(shape, options)));
            out.emit(record);
        };
    }
}
