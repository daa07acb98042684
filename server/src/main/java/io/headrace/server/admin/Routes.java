package io.headrace.server.admin;

import io.headrace.core.consumer.CursorReading;
import io.headrace.core.replay.Replay;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.ingest.access.Grant;
import io.headrace.ingest.access.Token;
import io.headrace.ingest.access.Tokens;
import io.headrace.ingest.http.Problems;
import io.headrace.ingest.protocol.Parameters;
import io.headrace.kit.Io;
import io.headrace.kit.IoErrors;
import io.headrace.kit.expression.Scope;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What each admin path answers. */
public final class Routes {
    /** Each replay holds a thread and about a megabyte. */
    static final int MAX_REPLAYS = 128;

    private static final Logger LOG = LoggerFactory.getLogger(Routes.class);
    private static final String RECORDS = "/v1/records";
    private static final String ERRORS = "/v1/errors";
    static final String RELOAD = "/v1/reload";
    private static final List<String> PATHS = List.of(
            "/health",
            "/ready",
            "/metrics",
            "/v1/status",
            RECORDS,
            RECORDS + "/{stream}",
            ERRORS,
            FlowRoutes.PREFIX + "{flow}/{action}",
            TableRoutes.LIST,
            TableRoutes.PREFIX + "{action}",
            GroupRoutes.LIST,
            GroupRoutes.PREFIX + "{group}/{action}",
            GroupRoutes.CURSORS + "{name}",
            EraseRoute.PATH,
            RELOAD);

    private static final Set<String> SWITCHES =
            Set.of("values", "follow", "all", "replace", "skip", "dryRun", "skipFailed");

    private final PageGuard pages;
    private final Tokens tokens;
    private final int mostReplays;
    private final Semaphore replays;
    private final Served server;
    private final Console console;

    public Routes(PageGuard pages, Tokens tokens, long replaysInMemory, Served server) {
        this.pages = pages;
        this.tokens = tokens;
        this.server = server;
        this.console = new Console(server);
        this.mostReplays = (int) Math.min(MAX_REPLAYS, replaysInMemory);
        this.replays = new Semaphore(mostReplays);
    }

    void answer(AdminCall call) {
        try {
            route(call);
        } catch (HeadraceException problem) {
            if (Problems.status(problem.code()).code() == 500) {
                LOG.error("{}: {}", problem.code(), problem.getMessage());
            }
            call.refuse(problem);
        } catch (ClosedChannelException gone) {
            call.abort();
        } catch (Throwable e) { // A traced script can throw a checked exception that nothing declares.
            call.refuse(fault(e));
        }
    }

    /** Logs an unexpected failure, and returns what the client is told of it. */
    static HeadraceException fault(Throwable cause) {
        LOG.error("An admin request failed", cause);
        return new HeadraceException(
                ErrorCode.INTERNAL_ERROR, IoErrors.describe(cause) + " The server's log has more.");
    }

    private void route(AdminCall call) throws IOException {
        QueryStringDecoder target = call.target();
        String path = target.path();
        pages.check(call.headers());
        if (Assets.serve(call, path, tokens)) {
            return;
        }
        boolean isProbe = path.equals("/health") || path.equals("/ready");
        Grant grant = isProbe ? Grant.EVERYTHING : tokens.grant(call.token());
        grant.require(rightFor(path));
        if (path.startsWith(FlowRoutes.PREFIX)) {
            call.answer(
                    FlowRoutes.act(server.flows(), call, path.substring(FlowRoutes.PREFIX.length()), options(target)));
            return;
        }
        if (path.startsWith(TableRoutes.PREFIX)) {
            call.answer(TableRoutes.act(server.replicas(), call, path.substring(TableRoutes.PREFIX.length())));
            return;
        }
        if (path.startsWith(GroupRoutes.PREFIX)) {
            call.answer(GroupRoutes.act(
                    server.consumers(), call, path.substring(GroupRoutes.PREFIX.length()), options(target, "stream")));
            return;
        }
        if (path.startsWith(GroupRoutes.CURSORS)) {
            call.answer(GroupRoutes.commit(
                    server.consumers(),
                    call,
                    grant,
                    path.substring(GroupRoutes.CURSORS.length()),
                    options(target, "stream")));
            return;
        }
        if (path.equals(EraseRoute.PATH)) {
            grant.requireAllStreams();
            call.answer(EraseRoute.act(server, call, options(target, "stream")));
            return;
        }
        if (path.equals(RELOAD)) {
            call.answer(reload(call));
            return;
        }
        boolean isRecords = path.equals(RECORDS) || path.startsWith(RECORDS + "/");
        if (!isRecords && !path.startsWith(Console.PREFIX) && !PATHS.contains(path)) {
            throw new HeadraceException(
                    ErrorCode.NOT_FOUND,
                    Names.quote(path) + " is not a route here. Use " + String.join(", ", PATHS) + ".");
        }
        if (!call.method().equals(HttpMethod.GET) && !call.method().equals(HttpMethod.HEAD)) {
            throw new HeadraceException(
                    ErrorCode.METHOD_NOT_ALLOWED,
                    "This path only reads. Use GET, or send records to an ingest listener.");
        }
        if (path.equals("/metrics")
                || path.equals("/v1/status")
                || path.equals(TableRoutes.LIST)
                || path.equals(GroupRoutes.LIST)) {
            grant.requireAllStreams();
        }
        if (path.startsWith(Console.PREFIX)) {
            asReplay(() -> console.answer(call, grant, path, options(target)));
            return;
        }
        switch (path) {
            case "/health" -> call.answer(Documents.object("alive", true));
            case "/ready" -> answerReadiness(call);
            case "/metrics" ->
                call.answer(
                        HttpResponseStatus.OK,
                        "text/plain; version=0.0.4; charset=utf-8",
                        server.metrics().exposition());
            case "/v1/status" -> call.answer(server.status().get());
            case TableRoutes.LIST ->
                call.answer(Documents.object("tables", server.replicas().list()));
            case GroupRoutes.LIST ->
                asReplay(() -> call.answer(
                        Documents.object("groups", server.consumers().groups.status(true))));
            case ERRORS -> listErrors(call, grant, options(target, "stream", "id"));
            default -> listRecords(call, grant, path, options(target, "stream"));
        }
    }

    private static Token.Right rightFor(String path) {
        if (path.startsWith(FlowRoutes.PREFIX)
                || path.startsWith(TableRoutes.PREFIX)
                || path.startsWith(GroupRoutes.PREFIX)
                || path.equals(RELOAD)
                || path.equals(EraseRoute.PATH)) {
            return Token.Right.ADMIN;
        }
        return path.equals("/metrics") ? Token.Right.METRICS : Token.Right.READ;
    }

    private Map<String, Object> reload(AdminCall call) throws IOException {
        if (!call.method().equals(HttpMethod.POST)) {
            throw new HeadraceException(ErrorCode.METHOD_NOT_ALLOWED, "This path reloads the config. Use POST.");
        }
        return server.reload().get();
    }

    private void answerReadiness(AdminCall call) throws IOException {
        Optional<HeadraceException> reason = server.unready().get();
        if (reason.isPresent()) {
            call.refuse(HttpResponseStatus.SERVICE_UNAVAILABLE, reason.get());
        } else {
            call.answer(Documents.object("ready", true));
        }
    }

    /** The values of the parameters in {@code lists} are joined with commas. Any other takes one value. */
    private static Map<String, String> options(QueryStringDecoder target, String... lists) {
        Map<String, String> options = new LinkedHashMap<>();
        // An empty value is a parameter left out, as in a filled-in URL template, but a bare switch is on.
        target.parameters().forEach((name, given) -> {
            List<String> values = given.stream()
                    .filter(value -> !value.isEmpty() || SWITCHES.contains(name))
                    .toList();
            if (!values.isEmpty()) {
                options.put(
                        name,
                        List.of(lists).contains(name) ? String.join(",", values) : Parameters.single(name, values));
            }
        });
        return options;
    }

    private void listRecords(AdminCall call, Grant grant, String path, Map<String, String> options) throws IOException {
        if (path.length() > RECORDS.length() + 1) {
            options.merge("stream", path.substring(RECORDS.length() + 1), (given, inPath) -> given + "," + inPath);
        }
        Set<String> streams = ReplayQuery.names(options.get("stream"));
        streams.stream().filter(stream -> !ReplayQuery.isPattern(stream)).forEach(grant::requireStream);
        String cursor = options.remove("cursor");
        if (cursor != null) {
            if (streams.isEmpty()) {
                throw new HeadraceException(
                        ErrorCode.BAD_PARAMETER,
                        "A cursor is a place in some streams. Name them, or give the pattern *.");
            }
            CursorReading reading = new CursorReading(server.consumers(), cursor, parse(options), grant::covers);
            asReplay(() -> new RecordsAnswer(call, reading.query()).send(server.journal(), reading));
            return;
        }
        boolean needsSifting = !grant.streams().isEmpty()
                && (streams.isEmpty() || streams.stream().anyMatch(ReplayQuery::isPattern));
        replay(call, options, needsSifting ? only(grant::covers, record -> true) : null);
    }

    private void listErrors(AdminCall call, Grant grant, Map<String, String> options) throws IOException {
        boolean all = ReplayQuery.isOn(options, "", "all");
        Predicate<RecordView> chosen = ReplayQuery.names(options.remove("id")).stream()
                .map(id -> errorsOf(id, grant, all))
                .reduce(Predicate::or)
                .orElseGet(() -> server.flows().errors(null, all));
        options.remove("all");
        replay(call, options, only(stream -> stream.startsWith(Names.errorStream("")) && grant.covers(stream), chosen));
    }

    private Predicate<RecordView> errorsOf(String id, Grant grant, boolean all) {
        grant.requireStream(Names.errorStream(id));
        if (!isInStatus("flows", id)
                && !isInStatus("listeners", id)
                && !isInStatus("sources", id)
                && !isInStatus("streams", Names.errorStream(id))) {
            throw new HeadraceException(
                    ErrorCode.FLOW_UNKNOWN,
                    Names.quote(id) + " is no flow or running source, and has no error records. Check the name.");
        }
        return server.flows().errors(id, all);
    }

    private static Replay.Transform only(Predicate<String> streams, Predicate<RecordView> chosen) {
        FlowRecord shown = new FlowRecord(Route.NONE);
        return new Replay.Transform() {
            @Override
            public void apply(RecordView record, Consumer<FlowRecord> out) {
                if (chosen.test(record)) {
                    out.accept(shown.load(record));
                }
            }

            @Override
            public boolean reads(String stream) {
                return streams.test(stream);
            }
        };
    }

    private boolean isInStatus(String section, String name) {
        return server.status().get().get(section) instanceof Map<?, ?> names && names.containsKey(name);
    }

    private void replay(AdminCall call, Map<String, String> options, Replay.@Nullable Transform transform)
            throws IOException {
        ReplayQuery query = parse(options);
        asReplay(() -> new RecordsAnswer(call, query).send(server.journal(), transform));
    }

    private ReplayQuery parse(Map<String, String> options) {
        return ReplayQuery.parse(options, "", server.clock().instant(), Scope.REMOTE);
    }

    private void asReplay(Io.Task reading) throws IOException {
        if (!replays.tryAcquire()) {
            throw new HeadraceException(
                    ErrorCode.OVERLOADED, mostReplays + " replays are running, the most there can be. Retry shortly.");
        }
        try {
            reading.run();
        } finally {
            replays.release();
        }
    }
}
