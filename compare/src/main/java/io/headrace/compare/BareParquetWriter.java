package io.headrace.compare;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;

/** Iceberg's own Parquet writer, with rows that are ready in the heap, and no table. It prints the seconds that each round takes. */
final class BareParquetWriter {
    static final String NAME = "Iceberg's Parquet writer";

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
        List<Record> rows = new ArrayList<>();
        for (long id = 0; id < Long.parseLong(args[0]); id++) {
            LakeOrder order = LakeOrder.of(id, 0);
            List<Object> values = List.of(
                    id,
                    order.at().atOffset(ZoneOffset.UTC),
                    order.customer(),
                    order.status(),
                    order.note(),
                    order.quantity(),
                    order.price(),
                    order.paid());
            Record row = GenericRecord.create(schema);
            IntStream.range(0, values.size()).forEach(i -> row.set(i, values.get(i)));
            rows.add(row);
        }
        System.gc();
        Path file = Path.of("bare.parquet").toAbsolutePath();
        for (int round = 0; round < Integer.parseInt(args[1]); round++) {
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
            System.out.println("seconds " + (System.nanoTime() - started) / 1e9);
            Files.delete(file);
        }
    }
}
