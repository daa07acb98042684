package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;

/** Iceberg's own Parquet writer, with no table. It prints the seconds that each round takes: with rows that are ready in the heap, and with rows that Jackson parses. */
final class BareParquetWriter {
    static final String NAME = "Iceberg's Parquet writer, from rows";
    static final String PARSING = "Iceberg's Parquet writer, from JSON";

    private static final JsonFactory JSON = new JsonFactory();

    private BareParquetWriter() {}

    /** The arguments are the numbers of rows and of rounds. */
    public static void main(String[] args) throws IOException {
        Schema schema = new Schema(
                Types.NestedField.optional(1, "id", Types.LongType.get()),
                Types.NestedField.optional(2, "at", Types.TimestampType.withZone()),
                Types.NestedField.optional(3, "customer", Types.StringType.get()),
                Types.NestedField.optional(4, "status", Types.StringType.get()),
                Types.NestedField.optional(5, "note", Types.StringType.get()),
                Types.NestedField.optional(6, "quantity", Types.LongType.get()),
                Types.NestedField.optional(7, "price", Types.DoubleType.get()),
                Types.NestedField.optional(8, "paid", Types.BooleanType.get()));
        List<byte[]> json = LongStream.range(0, Long.parseLong(args[0]))
                .mapToObj(id -> LakeOrder.of(id, 0).json().getBytes(UTF_8))
                .toList();
        List<Record> rows = json.stream().map(order -> parse(order, schema)).toList();
        System.gc();
        for (int round = 0; round < Integer.parseInt(args[1]); round++) {
            System.out.println("seconds " + write(rows.stream(), schema) + " "
                    + write(json.stream().map(order -> parse(order, schema)), schema));
        }
    }

    private static Record parse(byte[] order, Schema schema) {
        Record row = GenericRecord.create(schema);
        try (JsonParser parser = JSON.createParser(order)) {
            parser.nextToken();
            for (int i = 0; parser.nextValue() != JsonToken.END_OBJECT; i++) {
                Object value = switch (schema.columns().get(i).type().typeId()) {
                    case LONG -> parser.getLongValue();
                    case DOUBLE -> parser.getDoubleValue();
                    case BOOLEAN -> parser.getBooleanValue();
                    case TIMESTAMP -> OffsetDateTime.parse(parser.getText());
                    default -> parser.getText();
                };
                row.set(i, value);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return row;
    }

    private static double write(Stream<Record> rows, Schema schema) throws IOException {
        Path file = Path.of("bare.parquet").toAbsolutePath();
        Files.deleteIfExists(file);
        long started = System.nanoTime();
        try (DataWriter<Record> writer = Parquet.writeData(org.apache.iceberg.Files.localOutput(file.toFile()))
                .schema(schema)
                .withSpec(PartitionSpec.unpartitioned())
                .set("write.parquet.compression-codec", "zstd")
                .createWriterFunc(GenericParquetWriter::create)
                .build()) {
            rows.forEach(writer::write);
        }
        try (FileChannel written = FileChannel.open(file, StandardOpenOption.WRITE)) {
            written.force(true);
        }
        return (System.nanoTime() - started) / 1e9;
    }
}
