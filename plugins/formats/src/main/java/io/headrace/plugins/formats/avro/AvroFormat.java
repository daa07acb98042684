package io.headrace.plugins.formats.avro;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.format.Spool;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.MessageReader;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.SchemaChooser;
import io.headrace.kit.format.SchemaFormat;
import io.headrace.kit.format.SpooledRows;
import io.headrace.kit.format.WriteOptions;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.SchemaOptions;
import io.headrace.kit.schema.Shape;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.jspecify.annotations.Nullable;

/** {@code format: avro}. Under a known schema a spool's entries are encoded values, and otherwise {@link SpooledRows}. */
public final class AvroFormat extends Described<AvroFormat.AvroReading>
        implements FormatType<AvroFormat.AvroReading>, SchemaFormat.OfMessages {
    /** The options for reading Avro. */
    public record AvroReading(
            @Setting(doc = "Avro: the schema of messages that are not in a container file.", optional = true) @Nullable
            String schema,

            @Setting(doc = UNION_INDEXES_DOC, fallback = "false")
            boolean skipUnionIndexes) {}

    public AvroFormat() {
        super("avro", AvroReading.class, "Avro container files, and single messages of a known schema.");
    }

    @Override
    public List<String> mediaTypes() {
        return List.of("application/avro", "avro/binary", "application/x-avro", "application/vnd.apache.avro+binary");
    }

    @Override
    public boolean isBinary() {
        return true;
    }

    @Override
    public Decoder decoder(Content content, AvroReading options, Limits limits) throws IOException {
        return new AvroDecoder(content, options, limits);
    }

    @Override
    public MessageReader.BareValueReader bareReader(String text, ReadOptions options, Limits limits) {
        DatumReader values = new DatumReader(
                AvroSchemas.parse(text, false), !options.as(AvroReading.class).skipUnionIndexes(), limits);
        return (bytes, start, item) -> {
            try {
                values.wrap(bytes, start, bytes.length);
                values.read(item);
                if (!values.isAtEnd()) {
                    throw new EOFException();
                }
            } catch (IOException
                    | AvroRuntimeException
                    | IllegalArgumentException
                    | IndexOutOfBoundsException
                    | DateTimeException
                    | ArithmeticException
                    | UnsupportedOperationException e) {
                throw new HeadraceException(
                        ErrorCode.AVRO_INVALID,
                        "The message does not fit its Avro schema. Check how its sender writes it.");
            }
        };
    }

    @Override
    public Encoder encoder(SchemaWriting options) {
        SchemaChooser<DatumWriter> schemas = new SchemaChooser<>(
                AVRO_SCHEMA, options, text -> new DatumWriter(AvroSchemas.parse(text, true), false));
        Encoder.Layout inferred = schemas.inferred();
        JsonCursor cell = new JsonCursor();
        return (record, out) -> {
            SchemaChooser.ChosenSchema<DatumWriter> choice = schemas.choose(record);
            if (choice == null) {
                SpooledRows.put(record, out);
                return inferred;
            }
            TextBuffer datum = choice.writer().write(cell.wrap(record.fields()));
            out.append(datum);
            datum.clear();
            return choice.layout();
        };
    }

    @Override
    public void finish(Spool spool, OutputStream out) throws IOException {
        StoredDocument layout = spool.layout();
        CodecFactory codec = switch (WriteOptions.Compression.valueOf(layout.text("compression"))) {
            case NONE -> CodecFactory.nullCodec();
            case GZIP -> CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL);
            case ZSTD -> CodecFactory.zstandardCodec(CodecFactory.DEFAULT_ZSTANDARD_LEVEL);
            case SNAPPY -> CodecFactory.snappyCodec();
        };
        try (DataFileWriter<Object> file = new DataFileWriter<>(new GenericDatumWriter<>()).setCodec(codec)) {
            if (layout.text("schema").isEmpty()) {
                writeInferred(spool, file, out);
            } else {
                file.create(AvroSchemas.parse(layout.text("schema"), false), out);
                spool.readRecords(
                        (bytes, start, end) -> file.appendEncoded(ByteBuffer.wrap(bytes, start, end - start)));
            }
        }
    }

    @Override
    public void copyFirst(long records, long total, Content file, OutputStream out) throws IOException {
        GenericData plain = new GenericData().setFastReaderEnabled(false);
        try (DataFileStream<Object> in =
                        new DataFileStream<>(file.stream(), new GenericDatumReader<>(null, null, plain));
                DataFileWriter<Object> copy = new DataFileWriter<>(new GenericDatumWriter<>(null, plain))) {
            copy.setCodec(CodecFactory.fromString(requireNonNullElse(in.getMetaString("avro.codec"), "null")))
                    .create(in.getSchema(), out);
            for (long left = records; left > 0; left--) {
                copy.append(in.next());
            }
        }
    }

    @Override
    public String schemaOf(Shape shape, SchemaOptions options) {
        return AvroSchemas.of(shape, options).toString();
    }

    private static void writeInferred(Spool spool, DataFileWriter<Object> file, OutputStream out) throws IOException {
        Shape shape = SpooledRows.shapeOf(spool);
        Schema schema = AvroSchemas.of(shape, SchemaOptions.INFERRED);
        // A record of one string is encoded just as that string is.
        DatumWriter writer =
                new DatumWriter(shape.type() == FieldType.MAP ? schema : Schema.create(Schema.Type.STRING), true);
        SpooledRows rows = new SpooledRows();
        file.create(schema, out);
        spool.readRecords((bytes, start, end) -> {
            TextBuffer datum = writer.write(rows.load(bytes, start, end));
            file.appendEncoded(ByteBuffer.wrap(datum.array(), 0, datum.length()));
        });
    }
}
