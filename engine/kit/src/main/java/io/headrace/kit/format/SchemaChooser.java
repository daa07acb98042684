package io.headrace.kit.format;

import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds each record's schema for a format that has them, and compiles each only once. For one thread.
 *
 * @param <W> what writes by one schema
 */
public final class SchemaChooser<W> {
    /** More tables than this, by turns, only cost time. */
    private static final int MAX_REMEMBERED = 256;

    /** A compiled schema, with the layout of the spool that it writes. */
    public record ChosenSchema<W>(W writer, Encoder.Layout layout) {}

    private final Map<String, ChosenSchema<W>> compiled = new HashMap<>();
    private final Value text = new Value();
    private final AttributeName attribute;
    private final WriteOptions.Compression compression;
    private final Function<String, W> compiler;
    private final boolean inHeader;
    private byte[] lastText = {};

    private @Nullable ChosenSchema<W> last;

    /** {@code compiler} throws an {@link IllegalArgumentException} for a bad schema. */
    public SchemaChooser(String attribute, SchemaFormat.SchemaWriting options, Function<String, W> compiler) {
        this.attribute = new AttributeName(attribute);
        this.compression = options.compression();
        this.compiler = compiler;
        this.inHeader = options.schemaInHeader();
        String schema = options.schema();
        this.last = schema == null ? null : compile(schema);
    }

    /** The layout of a spool of {@link SpooledRows}, whose schema is inferred when it is finished. */
    public Encoder.Layout inferred() {
        return Encoder.Layout.of(true, "compression", compression, "schema", "");
    }

    /** Null if the schema is to be inferred. */
    public @Nullable ChosenSchema<W> choose(FlowRecord record) {
        if (!inHeader) {
            return last;
        }
        if (record.attribute(attribute, text).isEmptyText()) {
            throw new RecordFault(
                    "SCHEMA_MISSING",
                    "The record has no " + attribute + " attribute. Add a schema-generator stage with format: "
                            + attribute.toString().replace("Schema", "") + ", or leave out schemaInHeader.");
        }
        if (!Arrays.equals(text.textBytes(), text.textStart(), text.textEnd(), lastText, 0, lastText.length)) {
            if (compiled.size() == MAX_REMEMBERED) {
                compiled.clear();
            }
            try {
                last = compiled.computeIfAbsent(text.string(), this::compile);
            } catch (IllegalArgumentException e) {
                throw new RecordFault("SCHEMA_INVALID", attribute + ": " + e.getMessage());
            }
            lastText = Arrays.copyOfRange(text.textBytes(), text.textStart(), text.textEnd());
        }
        return last;
    }

    private ChosenSchema<W> compile(String schema) {
        return new ChosenSchema<>(
                compiler.apply(schema), Encoder.Layout.of(true, "compression", compression, "schema", schema));
    }
}
