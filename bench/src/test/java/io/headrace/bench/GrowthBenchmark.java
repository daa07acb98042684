package io.headrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.block.RecordBatch;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.SpoolFile;
import io.headrace.kit.format.WriteOptions;
import io.headrace.plugins.stages.Columns;
import io.headrace.plugins.stages.Convert;
import io.headrace.plugins.stages.ExpressionStage;
import io.headrace.plugins.stages.Filter;
import io.headrace.plugins.stages.Flatten;
import io.headrace.plugins.stages.Keep;
import io.headrace.plugins.stages.Mask;
import io.headrace.plugins.stages.Parse;
import io.headrace.plugins.stages.Remove;
import io.headrace.plugins.stages.Rename;
import io.headrace.plugins.stages.SchemaGenerator;
import io.headrace.plugins.stages.Split;
import io.headrace.plugins.stages.columns.ColumnExpression;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The time that each stage and format takes for one record, at two sizes. The record has this many columns, and a list
 * of as many items. Every column and item is a float, so each has a note of its type.
 */
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 1, time = 1500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 2, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms2g", "-XX:+UseSerialGC"})
public class GrowthBenchmark extends Suite implements Stage.Output {
    private static final List<FieldPath> EVERY = List.of(FieldPath.parse("/wide/*"), FieldPath.parse("/items[*]/p"));
    private static final FieldPath ITEMS = FieldPath.parse("/items");
    private static final FieldPath TEXT = FieldPath.parse("/text");

    @Param({
        "filter",
        "expression",
        "columns",
        "rename",
        "keep",
        "remove",
        "convert",
        "mask",
        "flatten",
        "split",
        "parse",
        "schema-generator",
        "csv",
        "tsv",
        "xml",
        "avro",
        "parquet",
        "sdc"
    })
    public String job = "";

    @Param({"2000", "20000"})
    public int size;

    private final RecordBatch input = new RecordBatch();
    private final RecordBatch output = new RecordBatch();
    private final FlowRecord view = new FlowRecord(Route.NONE);
    private Stage stage;

    @Setup
    public void prepare() {
        String items =
                IntStream.range(0, size).mapToObj(i -> "{\"p\":" + i + ".5}").collect(Collectors.joining(","));
        String columns = IntStream.range(0, size)
                .mapToObj(i -> "\"c" + i + "\":" + i + ".5")
                .collect(Collectors.joining(","));
        view.loadJson(1, 0, "s", "bench", ("{\"wide\":{" + columns + "},\"items\":[" + items + "]}").getBytes(UTF_8));
        view.fields().set(TEXT, new Value().set("[" + items + "]"));
        converting(FieldType.FLOAT).onRecord(view, this);
        output.advance();
        input.add(output.load(view));
        input.advance();
        stage = stageFor(job);
    }

    /** A stage's time includes copying its results on, and a format's is for writing a file and reading it back. */
    @Benchmark
    public long run() throws IOException {
        if (stage == null) {
            return writeAndRead(Format.parse(job));
        }
        output.clear();
        stage.onRecord(input.load(view), this);
        return output.length();
    }

    @Override
    public void emit(FlowRecord result) {
        output.add(result);
    }

    @Override
    public void emitDerived(FlowRecord result) {
        output.add(result);
    }

    @Override
    public void reject(FlowRecord derived, RecordFault fault) {
        throw fault;
    }

    @Override
    public void event(FlowRecord event) {
        output.add(event);
    }

    private long writeAndRead(Format format) throws IOException {
        Encoder encoder =
                Settings.of(WriteOptions.class, Map.of("compression", "none")).encoder(format);
        TextBuffer entry = new TextBuffer();
        TextBuffer spool = new TextBuffer();
        SpoolFile.putLayout(encoder.encode(input.load(view), entry), spool);
        SpoolFile.putRecord(entry, spool);
        TextBuffer file = new TextBuffer();
        format.writer().finish(new SpoolFile(Content.of(spool)), file);
        ReadOptions reading = ReadOptions.of(Map.of("recordElement", "record"));
        try (Records records = new Records(format, Content.of(file), reading, Records.widestLimits())) {
            Item item = records.nextGood();
            return item.size();
        }
    }

    /** Null for a format. */
    private static Stage stageFor(String name) {
        Route route = Route.NONE;
        return switch (name) {
            case "filter" ->
                new Filter().create(new Filter.Config(Condition.parse("${not empty record:value('/items')}")), route);
            case "expression" ->
                new ExpressionStage()
                        .create(
                                new ExpressionStage.Config(
                                        Map.of(ITEMS, Expression.parse("${record:value('/wide')}")),
                                        Map.of(),
                                        Map.of()),
                                route);
            case "columns" -> new Columns().create(new Columns.Config(Map.of("n", ColumnExpression.parse("1"))), route);
            case "rename" -> create(new Rename(), "fields", Map.of(ITEMS, FieldPath.parse("/a/b")));
            case "keep" -> new Keep().create(new Keep.Config(EVERY), route);
            case "remove" -> create(new Remove(), "fields", EVERY);
            case "convert" -> converting(FieldType.DECIMAL);
            case "mask" -> create(new Mask(), "fields", EVERY);
            case "flatten" -> create(new Flatten(), "field", FieldPath.ROOT);
            case "split" -> create(new Split(), "field", ITEMS);
            case "parse" ->
                new Parse()
                        .create(
                                new Parse.Config(
                                        TEXT, Format.JSON, TEXT, Parse.Multiple.LIST, ReadOptions.of(Map.of())),
                                route);
            case "schema-generator" ->
                new SchemaGenerator().create(Settings.defaults(SchemaGenerator.Config.class), route);
            default -> null;
        };
    }

    private static Stage converting(FieldType type) {
        return create(new Convert(), "fields", Map.of(EVERY.get(0), type, EVERY.get(1), type));
    }

    /** A stage with one key set, and the others left out. */
    private static <C> Stage create(StageType<C> type, String key, Object value) {
        return type.create(Settings.assemble(type.configType(), Map.of(key, value)), Route.NONE);
    }
}
