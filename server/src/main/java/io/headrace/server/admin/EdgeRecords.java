package io.headrace.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowGraph;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.stage.EdgeTap;
import io.headrace.core.stage.StateDriver;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds the latest records on one edge of the graph, for one request. */
final class EdgeRecords {
    private static final int MOST_ROWS = 20;
    private static final int MOST_INPUTS = 200;
    private static final int LONGEST_STRETCH = 200_000;
    private static final int SHOWN_BYTES = 1000;

    /** A stage may wait for a server. No further record is started after this long. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Served server;
    private final ArrayDeque<Map<String, Object>> rows = new ArrayDeque<>();
    private final TextBuffer json = new TextBuffer();
    private int inputs;

    EdgeRecords(Served server) {
        this.server = server;
    }

    /** A stream's records as they are stored. An empty {@code source} stands for any. */
    Map<String, Object> stored(String stream, String source) throws IOException {
        FlowRecord whole = new FlowRecord(Route.NONE);
        visitLatest(
                Set.of(stream),
                record -> source.isEmpty() || source.equals(record.source()),
                server.journal().durableSeq(),
                MOST_ROWS,
                record -> add(whole.load(record)));
        return Documents.object("rows", rows);
    }

    /** What the stages now make of the latest records that the flow has delivered, between two nodes of the flow. */
    Map<String, Object> rerun(String id, String from, String to) throws IOException {
        ServerConfig config = server.config().get();
        FlowConfig flow = config.flow(id);
        FlowGraph.Edge edge = FlowGraph.edgesOf(flow).stream()
                .filter(each -> Figures.key(id, each.from()).equals(from)
                        && Figures.key(id, each.to()).equals(to))
                .findFirst()
                .orElseThrow(() -> new HeadraceException(
                        ErrorCode.NOT_FOUND,
                        "Flow '" + id + "' has no edge from " + Names.quote(from) + " to " + Names.quote(to)
                                + ". Load the graph again."));
        Set<String> streams = server.observer().streams().keySet().stream()
                .filter(stream -> flow.reads(stream, id))
                .collect(Collectors.toSet());
        long deliveredSeq = server.flows().named(id).status().get("deliveredSeq") instanceof Long seq ? seq : 0;
        Route route = flow.route(id, 1, server.clock().instant());
        try (EdgeTap tap = new EdgeTap(flow, edge, route, config.limits(), this::add)) {
            visitLatest(streams, record -> true, deliveredSeq, MOST_INPUTS, tap::run);
            tap.finish();
        } catch (Outage | StateDriver.TimerFailure failure) {
            throw new HeadraceException(ErrorCode.FLOW_CONFLICT, "A stage cannot run now: " + failure.getMessage());
        }
        return Documents.object("rows", rows, "inputs", inputs, "isStateful", flow.isStateful());
    }

    private void visitLatest(
            Set<String> streams,
            Predicate<RecordView> isWanted,
            long throughSeq,
            int most,
            Consumer<RecordView> visitor)
            throws IOException {
        JournalReader journal = server.journal();
        long lastSeq = Math.min(
                throughSeq,
                streams.stream().mapToLong(server.consumers().ranges::end).max().orElse(0) - 1);
        long oldestSeq = Math.max(
                journal.firstSeq(),
                streams.stream()
                        .mapToLong(server.consumers().ranges::start)
                        .min()
                        .orElse(0));
        ArrayDeque<Long> chosen = new ArrayDeque<>();
        for (int stretch : List.of(most, LONGEST_STRETCH / 20, LONGEST_STRETCH)) {
            if (chosen.size() < most && oldestSeq <= lastSeq) {
                chosen.clear();
                JournalBound first = JournalBound.atSeq(Math.max(oldestSeq, lastSeq - stretch + 1));
                journal.scan(first, lastSeq, streams::contains, (record, epoch) -> {
                    if (isWanted.test(record) && chosen.add(record.seq()) && chosen.size() > most) {
                        chosen.remove();
                    }
                    return true;
                });
            }
        }
        if (!chosen.isEmpty()) {
            long startNanos = System.nanoTime();
            journal.scan(
                    JournalBound.atSeq(chosen.getFirst()), chosen.getLast(), streams::contains, (record, epoch) -> {
                        if (isWanted.test(record)) {
                            inputs++;
                            visitor.accept(record);
                        }
                        return System.nanoTime() - startNanos < PATIENCE_NANOS;
                    });
        }
    }

    private void add(FlowRecord record) {
        record.writeValue(json.clear());
        String value = new String(json.array(), 0, Math.min(json.length(), SHOWN_BYTES), UTF_8);
        rows.addFirst(Documents.object(
                "seq",
                record.seq(),
                "receivedAt",
                record.receivedAt().iso(),
                "value",
                json.length() > SHOWN_BYTES ? value + "…" : value));
        if (rows.size() > MOST_ROWS) {
            rows.removeLast();
        }
    }
}
