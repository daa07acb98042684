package io.headrace.server.admin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.replay.RecordPrinter;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.ingest.access.Grant;
import io.headrace.ingest.access.Token;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Library;
import io.headrace.kit.expression.Scope;
import io.headrace.kit.json.JsonOutput;
import io.headrace.server.cases.SavedCase;
import io.headrace.server.config.ServerConfig;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the console's pages ask for. These routes are theirs alone, and may change in any release. */
final class Console {
    static final String PREFIX = "/console/api/";

    /** A field that an expression reads by a path in quotes. */
    private static final Pattern FIELD_READ =
            Pattern.compile("record:value\\s*\\(\\s*('(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")\\s*\\)");

    private static final Pattern TOTAL = Pattern.compile("\\w+_total[{ ]");

    /** Working these out matches every flow against every stream, so they are kept until either changes. */
    private record Outlines(ServerConfig config, List<String> streams, Map<String, Object> flows) {}

    private final Served server;
    private volatile @Nullable Outlines outlines;

    Console(Served server) {
        this.server = server;
    }

    void answer(AdminCall call, Grant grant, String path, Map<String, String> options) throws IOException {
        grant.requireAllStreams();
        switch (path.substring(PREFIX.length())) {
            case "overview" -> call.answer(overview(options.getOrDefault("metrics", "all")));
            case "records" -> call.answer(new Browser(server).records(options));
            case "errors" -> call.answer(new Browser(server).errors(options));
            case "functions" -> call.answer(Documents.object("signatures", Library.signatures()));
            case "record" -> answerWith(call, options, Console::print);
            case "eval" ->
                answerWith(
                        call, options, (record, out) -> evaluate(options.getOrDefault("expression", ""), record, out));
            case "trace" -> {
                grant.require(Token.Right.ADMIN); // It runs the flow's scripts and requests, with the config's secrets.
                answerWith(
                        call,
                        options,
                        (record, out) -> new Tracer(server).trace(options.getOrDefault("flow", ""), record, out));
            }
            case "case" -> {
                grant.require(Token.Right.ADMIN); // It runs the flow's scripts.
                answerWith(
                        call,
                        options,
                        (record, out) -> out.append(Documents.write(Map.of(
                                "yaml",
                                SavedCase.of(server.config().get(), options.getOrDefault("flow", ""), record)
                                        .yaml()))));
            }
            default -> new ViewRoutes(server).answer(call, path.substring(PREFIX.length()), options);
        }
    }

    /** {@code costMillis} lets a page ask less often where an answer takes long. */
    private Map<String, Object> overview(String metrics) {
        long startNanos = System.nanoTime();
        ServerConfig config = server.config().get();
        Map<String, Object> status = server.status().get();
        List<String> streams = ((Map<?, ?>) requireNonNull(status.get("streams")))
                .keySet().stream().map(String::valueOf).toList();
        long epochMillis = server.clock().millis();
        return Documents.object(
                "millis",
                System.nanoTime() / 1_000_000,
                "epochMillis",
                epochMillis,
                "status",
                status,
                "sources",
                config.sources().entrySet().stream()
                        .map(source -> Documents.object(
                                "id",
                                source.getKey(),
                                "type",
                                source.getValue().type().name()))
                        .toList(),
                "flows",
                outlines(config, streams),
                "metrics",
                series(metrics),
                "costMillis",
                (System.nanoTime() - startNanos) / 1_000_000);
    }

    /** The lines of the metrics: {@code all}, only the {@code totals}, or {@code none}. */
    private String series(String which) {
        if (which.equals("none")) {
            return "";
        }
        return server.metrics()
                .exposition()
                .lines()
                .filter(line -> which.equals("totals") ? TOTAL.matcher(line).lookingAt() : !line.startsWith("#"))
                .collect(Collectors.joining("\n", "", "\n"));
    }

    @SuppressWarnings("ReferenceEquality") // A reload makes a new config.
    private Map<String, Object> outlines(ServerConfig config, List<String> streams) {
        Outlines known = outlines;
        if (known == null || known.config() != config || !known.streams().equals(streams)) {
            Map<String, Object> flows = new LinkedHashMap<>();
            config.flows().forEach((id, flow) -> flows.put(id, outline(id, flow, streams)));
            known = new Outlines(config, streams, flows);
            outlines = known;
        }
        return known.flows();
    }

    private static Map<String, Object> outline(String id, FlowConfig flow, List<String> streams) {
        String from = flow.from().cluster() != null
                ? flow.from().cluster().type().name()
                : flow.from().streams().stream().map(String::valueOf).collect(Collectors.joining(", "));
        List<String> reads =
                streams.stream().filter(stream -> flow.reads(stream, id)).toList();
        return Documents.object(
                "from",
                from,
                "reads",
                reads,
                "stateful",
                flow.stages().stream()
                        .filter(stage -> stage.state().isPresent())
                        .map(StepConfig::name)
                        .toList(),
                "stages",
                flow.stages().stream().map(Console::describe).toList(),
                "targets",
                flow.targets().stream().map(Console::describe).toList());
    }

    private static Map<String, Object> describe(StepConfig step) {
        return Documents.object(
                "id",
                step.name(),
                "type",
                step.component().type().name(),
                "stream",
                step instanceof TargetConfig target ? requireNonNullElse(target.effects().stream(), "") : "");
    }

    /** Writes JSON lines about one record. */
    @FunctionalInterface
    private interface Inspection {
        void write(RecordView record, TextBuffer out) throws IOException;
    }

    private void answerWith(AdminCall call, Map<String, String> options, Inspection inspection) throws IOException {
        long seq = Browser.sequence(options, "seq", 0);
        TextBuffer out = new TextBuffer();
        server.journal().scan(JournalBound.atSeq(seq), seq, (record, epoch) -> {
            inspection.write(record, out);
            return false;
        });
        if (out.length() == 0) {
            throw new HeadraceException(ErrorCode.NOT_FOUND, "The journal has no record " + seq + ".");
        }
        call.answer(HttpResponseStatus.OK, "application/x-ndjson", out.toString());
    }

    private static void print(RecordView record, TextBuffer out) throws IOException {
        JsonOutput json = new JsonOutput(out);
        new RecordPrinter(json).printRecord("", record);
        json.flush();
    }

    private static void evaluate(String expression, RecordView record, TextBuffer out) {
        List<String> missing = missingFields(expression, record);
        try {
            Value value = valueOf(expression, record);
            value.writeJson(out.append("{\"missing\":" + Documents.write(missing) + ",\"type\":\""
                            + (value.isNull() ? "null" : FieldType.of(value)) + "\",\"value\":"))
                    .append('}');
        } catch (IllegalArgumentException | RecordFault e) {
            out.clear()
                    .append(Documents.write(
                            Documents.object("missing", missing, "error", String.valueOf(e.getMessage()))));
        }
    }

    private static Value valueOf(String expression, RecordView record) {
        return Expression.parse(expression, Scope.REMOTE).compile().evaluate(new FlowRecord(Route.NONE).load(record));
    }

    /** The paths, as they are written, that the expression reads and the record lacks. */
    private static List<String> missingFields(String expression, RecordView record) {
        return FIELD_READ
                .matcher(expression)
                .results()
                .map(read -> read.group(1))
                .distinct()
                .filter(path -> isMissing(path, record))
                .toList();
    }

    private static boolean isMissing(String quotedPath, RecordView record) {
        try {
            return !Expression.parse("${record:exists(" + quotedPath + ")}", Scope.REMOTE)
                    .compile()
                    .test(new FlowRecord(Route.NONE).load(record));
        } catch (IllegalArgumentException | RecordFault e) {
            return false; // The expression's own error says what is wrong with the path.
        }
    }
}
