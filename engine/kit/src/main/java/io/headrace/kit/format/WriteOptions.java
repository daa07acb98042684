package io.headrace.kit.format;

import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.FormatType;
import io.headrace.kit.config.OpenOptions;
import io.headrace.kit.config.Settings;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a target's format is written: the options of all formats together. */
public final class WriteOptions extends OpenOptions {
    static final String COMPRESSION_DOC =
            "How files are compressed. Left out, it is snappy for Avro and Parquet, and otherwise none.";

    /** A compression. A binary format applies it inside the file. */
    public enum Compression {
        NONE,
        GZIP,
        ZSTD,
        SNAPPY
    }

    private record Compressed(
            @Setting(doc = COMPRESSION_DOC, optional = true) @Nullable
            Compression compression) {}

    private static final List<RecordComponent> KEYS = findKeys();

    public WriteOptions(Map<String, ?> values) {
        super(values, KEYS);
    }

    public static List<RecordComponent> keys() {
        return KEYS;
    }

    private static List<RecordComponent> findKeys() {
        List<Class<?>> types = new ArrayList<>(List.of(Compressed.class));
        for (Format format : Format.all()) {
            if (!format.isBuiltIn() && format.type() instanceof FormatType.Writable<?> writable) {
                types.add(writable.writingType());
            }
        }
        return Settings.keys(types);
    }

    /** How a whole file of this format is to be compressed. */
    public Compression fileCompression(Format format) {
        return !format.isBinary() && get("compression") instanceof Compression given ? given : Compression.NONE;
    }

    /** Throws an {@link IllegalArgumentException} if the options do not suit this format. */
    public void check(Format format) {
        boolean takesSchema = !format.isBuiltIn()
                && Settings.keys(List.of(format.writer().writingType())).stream()
                        .anyMatch(key -> key.getName().equals("schema"));
        if (fileCompression(format) == Compression.SNAPPY
                || (!takesSchema && (get("schema") != null || Boolean.TRUE.equals(get("schemaInHeader"))))) {
            throw new IllegalArgumentException(
                    "schema, schemaInHeader and snappy are for avro and parquet, and the format is " + format
                            + ". Set format, or compress with gzip or zstd.");
        }
        if (!format.isBuiltIn()) {
            encoder(format);
        }
    }

    /** An encoder of a format that is not built in. It refuses a record that would take too much of the heap. */
    public Encoder encoder(Format format) {
        return RecordBounds.bounding(encoder(format.writer()));
    }

    private <W> Encoder encoder(FormatType.Writable<W> format) {
        return format.encoder(as(format.writingType()));
    }
}
