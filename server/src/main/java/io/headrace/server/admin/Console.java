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
import io.headrace.server.config.ServerConfig;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What the console's pages ask for. These routes are theirs alone, and may change in any release. */
record Console(Served server) {
    static final String PREFIX = "/console/api/";

    void answer(AdminCall call, Grant grant, String path, Map<String, String> options) throws IOException {
        grant.requireAllStreams();
        switch (path.substring(PREFIX.length())) {
            case "overview" -> call.answer(overview());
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
            default -> new ViewRoutes(server).answer(call, path.substring(PREFIX.length()), options);
        }
    }

    private Map<String, Object> overview() {
        ServerConfig config = server.config().get();
        Map<String, Object> status = server.status().get();
        List<String> streams = ((Map<?, ?>) requireNonNull(status.get("streams")))
                .keySet().stream().map(String::valueOf).toList();
        Map<String, Object> flows = new LinkedHashMap<>();
        config.flows().forEach((id, flow) -> flows.put(id, outline(id, flow, streams)));
        return Documents.object(
                "millis",
                System.nanoTime() / 1_000_000,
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
                flows,
                "metrics",
                server.metrics().exposition().replaceAll("(?m)^#.*\n", ""));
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
        try {
            Value value = Expression.parse(expression, Scope.REMOTE)
                    .compile()
                    .evaluate(new FlowRecord(Route.NONE).load(record));
            value.writeJson(out.append(
                            "{\"type\":\"" + (value.isNull() ? "null" : FieldType.of(value)) + "\",\"value\":"))
                    .append('}');
        } catch (IllegalArgumentException | RecordFault e) {
            out.clear().append(Documents.write(Documents.object("error", String.valueOf(e.getMessage()))));
        }
    }
}
