package io.headrace.plugins.parquet;

import io.headrace.engine.Limits;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.format.Item;
import io.headrace.engine.format.Spool;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldType;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.SchemaChooser;
import io.headrace.kit.format.SchemaFormat;
import io.headrace.kit.format.SpooledRows;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.SchemaOptions;
import io.headrace.kit.schema.Shape;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;

/** {@code format: parquet}. A spool's entries are {@link SpooledRows}, which under a known schema have been checked against it. */
public final class ParquetFormat extends Described<ParquetFormat.ParquetReading>
        implements FormatType<ParquetFormat.ParquetReading>, SchemaFormat {

    /** The options for reading Parquet. */
    public record ParquetReading(
            @Setting(doc = UNION_INDEXES_DOC, fallback = "false")
            boolean skipUnionIndexes) {}

    public ParquetFormat() {
        super("parquet", ParquetReading.class, "Parquet files, each row a map.");
    }

    @Override
    public List<String> mediaTypes() {
        return List.of("application/vnd.apache.parquet", "application/x-parquet", "application/parquet");
    }

    @Override
    public boolean isBinary() {
        return true;
    }

    @Override
    public Decoder decoder(Content content, ParquetReading options, Limits limits) throws IOException {
        return new ParquetDecoder(content.channel(), !options.skipUnionIndexes(), limits);
    }

    @Override
    public Encoder encoder(SchemaWriting options) {
        SchemaChooser<RowWriter> schemas = new SchemaChooser<>(
                PARQUET_SCHEMA, options, text -> new RowWriter(ParquetSchemas.parse(text), false, false));
        Encoder.Layout inferred = schemas.inferred();
        JsonCursor cell = new JsonCursor();
        return (record, out) -> {
            SchemaChooser.ChosenSchema<RowWriter> choice = schemas.choose(record);
            SpooledRows.put(record, out);
            if (choice == null) {
                return inferred;
            }
            choice.writer().check(cell.wrap(record.fields()));
            return choice.layout();
        };
    }

    @Override
    public void finish(Spool spool, OutputStream out) throws IOException {
        StoredDocument layout = spool.layout();
        Shape shape = layout.text("schema").isEmpty() ? SpooledRows.shapeOf(spool) : null;
        Map<String, String> hints = new HashMap<>();
        MessageType schema = shape == null
                ? ParquetSchemas.parse(layout.text("schema"))
                : ParquetSchemas.of(shape, SchemaOptions.INFERRED, hints);
        RowWriter writer = new RowWriter(schema, shape != null, shape != null && shape.type() != FieldType.MAP);
        CompressionCodecName codec =
                CompressionCodecName.valueOf(layout.text("compression").replace("NONE", "UNCOMPRESSED"));
        SpooledRows rows = new SpooledRows();
        try (ParquetWriter<JsonCursor> file = new FileBuilder(writer, hints, codec, out).build()) {
            spool.readRecords((bytes, start, end) -> file.write(rows.load(bytes, start, end)));
        }
    }

    @Override
    public void copyFirst(long records, long total, Content content, OutputStream out) throws IOException {
        try (SeekableByteChannel channel = content.channel()) {
            ParquetDecoder in = new ParquetDecoder(channel, false, Records.widestLimits());
            RowWriter writer = new RowWriter(in.schema(), false, false);
            FlowRecord record = new FlowRecord(Route.NONE);
            Item item = new Item();
            JsonCursor cell = new JsonCursor();
            try (ParquetWriter<JsonCursor> file = new FileBuilder(writer, in.typeHints(), in.codec(), out).build()) {
                for (long left = records; left > 0 && in.next(item.clear()); left--) {
                    file.write(
                            cell.wrap(item.load(record, "", "", new HeaderMap()).fields()));
                }
            }
        }
    }

    @Override
    public String schemaOf(Shape shape, SchemaOptions options) {
        return ParquetSchemas.text(ParquetSchemas.of(shape, options, new HashMap<>()));
    }
}
