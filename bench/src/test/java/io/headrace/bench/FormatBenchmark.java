package io.headrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.SchemaFormat;
import io.headrace.kit.format.SpoolFile;
import io.headrace.kit.format.WriteOptions;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.SchemaOptions;
import io.headrace.kit.schema.Shape;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Each format's reading and writing per record, beside its library's bare loop over the same data, uncompressed and in memory. */
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms1g", "-XX:+UseSerialGC"})
public class FormatBenchmark extends Suite {
    static final int RECORDS = 20_000;

    @Param({"csv", "xml", "avro", "parquet", "sdc"})
    public String name = "";

    private final Limits limits = Settings.defaults(Limits.class);
    private final ReadOptions reading = ReadOptions.of(Map.of("recordElement", "record"));
    private final FlowRecord view = new FlowRecord(Route.NONE);
    private final HeaderMap none = new HeaderMap();
    private final List<UnsafeBuffer> values = new ArrayList<>();
    private final TextBuffer spool = new TextBuffer();
    private final TextBuffer entry = new TextBuffer();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private Format format;
    private Encoder encoder;
    private Encoder inferring;
    private BareLoop bare;
    private byte[] file;

    @Setup
    public void prepare() throws Exception {
        format = Format.parse(name);
        List<Map<String, Object>> rows =
                IntStream.range(0, RECORDS).mapToObj(FormatBenchmark::row).toList();
        rows.forEach(row -> values.add(new UnsafeBuffer(Documents.write(row).getBytes(UTF_8))));
        Map<String, String> options = new HashMap<>(Map.of("compression", "none"));
        inferring = Settings.of(WriteOptions.class, options).encoder(format);
        Shape shape = new Shape();
        shape.widen(new JsonCursor().wrap(load(values.get(0)).fields()));
        if (format.isBinary()) {
            options.put("schema", ((SchemaFormat) format.type()).schemaOf(shape, SchemaOptions.INFERRED));
        }
        encoder = Settings.of(WriteOptions.class, options).encoder(format);
        write();
        file = out.toByteArray();
        bare = BareLoop.of(format, rows, options.get("schema"), file);
    }

    @Benchmark
    @OperationsPerInvocation(RECORDS)
    public long read() throws IOException {
        long bytes = 0;
        try (Records records =
                new Records(format, Content.of(new UnsafeBuffer(file), 0, file.length), reading, limits)) {
            for (Item item = records.nextGood(); item != null; item = records.nextGood()) {
                bytes += item.size();
            }
        }
        return bytes;
    }

    @Benchmark
    @OperationsPerInvocation(RECORDS)
    public void readBare(Blackhole sink) throws Exception {
        bare.read(sink);
    }

    @Benchmark
    @OperationsPerInvocation(RECORDS)
    public int write() throws IOException {
        return writeWith(encoder);
    }

    /** It differs only for the formats that have schemas. */
    @Benchmark
    @OperationsPerInvocation(RECORDS)
    public int writeInferred() throws IOException {
        return writeWith(inferring);
    }

    @Benchmark
    @OperationsPerInvocation(RECORDS)
    public int writeBare() throws Exception {
        out.reset();
        bare.write(out);
        return out.size();
    }

    private int writeWith(Encoder chosen) throws IOException {
        spool.truncate(0);
        for (UnsafeBuffer value : values) {
            Encoder.Layout layout = chosen.encode(load(value), entry.clear());
            if (spool.length() == 0) {
                SpoolFile.putLayout(layout, spool);
            }
            SpoolFile.putRecord(entry, spool);
        }
        out.reset();
        format.writer().finish(new SpoolFile(Content.of(spool)), out);
        return out.size();
    }

    private FlowRecord load(UnsafeBuffer value) {
        view.identify(1, 0, "orders", "http").attributes().wrap(none, none);
        return view.wrapPayload(PayloadKind.JSON, value, 0, value.capacity());
    }

    private static Map<String, Object> row(int n) {
        return Documents.object(
                "id",
                5_000_000_000L + n,
                "region",
                List.of("north", "south", "east", "west").get(n % 4),
                "store",
                1000 + n % 97,
                "total",
                (n * 37 % 50_000 + 1) / 100.0,
                "paid",
                n % 3 > 0,
                "at",
                Instant.ofEpochMilli(1_798_191_000_001L + 1000L * n).toString(),
                "customer",
                "customer-" + n * 7919 % 100_003,
                "note",
                "Order " + n + ", to be left at the side door if nobody answers the bell, " + "x".repeat(40));
    }
}
