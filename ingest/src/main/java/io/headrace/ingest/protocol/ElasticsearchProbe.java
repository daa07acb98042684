package io.headrace.ingest.protocol;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.TextBuffer;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What Elasticsearch's clients ask before they send, and the form of its errors. */
record ElasticsearchProbe(String path) implements Protocol {
    private static final Set<String> PATHS = Set.of("/", "/_cat/health", "/_cluster/health", "/_license");

    /** The aliases that Logstash writes to where it uses no data stream. It would make one that is missing. */
    private static final Set<String> ALIASES = Set.of("/logstash", "/ecs-logstash");

    /** What shippers set up before they send. Each is said to exist, and one that is put all the same is not kept. */
    private static final Pattern SET_UP =
            Pattern.compile("/(?:_index_template|_template|_ilm/policy|_data_stream|_ingest/pipeline)/[^/]+");

    /** Clients choose their request format by it. */
    private static final String VERSION = "8.17.0";

    static boolean answers(HttpMethod method, String path) {
        boolean reads = method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD);
        return (reads && PATHS.contains(path))
                || (method.equals(HttpMethod.HEAD) && ALIASES.contains(path))
                || ((reads || method.equals(HttpMethod.PUT))
                        && SET_UP.matcher(path).matches());
    }

    static Response branded(Response response) {
        return response.with("X-Elastic-Product", "Elasticsearch");
    }

    /** Its clients retry on 429, which it also gives for a full disk. */
    static Response error(HeadraceException problem, Response usual) {
        int status = usual.status() == 507 || problem.code() == ErrorCode.OVERLOADED ? 429 : usual.status();
        String type = switch (status) {
            case 401, 403 -> "security_exception";
            case 429, 503 -> "es_rejected_execution_exception";
            case 500 -> "exception";
            default -> "illegal_argument_exception";
        };
        Map<String, Object> cause = Documents.object("type", type, "reason", problem.getMessage());
        return branded(Response.json(
                        status,
                        "error",
                        Documents.object("root_cause", List.of(cause), "type", type, "reason", problem.getMessage()),
                        "status",
                        status)
                .advisedLike(usual));
    }

    @Override
    public @Nullable String stream() {
        return null;
    }

    @Override
    public void checkHead(HttpRequest head) {}

    @Override
    public Reply read(ProtocolCall call) {
        return Reply.of(stored -> branded(
                switch (path) {
                    case "/" ->
                        Response.json(
                                200,
                                "name",
                                "headrace",
                                "cluster_name",
                                "headrace",
                                "cluster_uuid",
                                call.source.journalId(),
                                "version",
                                Documents.object(
                                        "number",
                                        VERSION,
                                        "build_flavor",
                                        "default",
                                        "minimum_wire_compatibility_version",
                                        "7.17.0",
                                        "minimum_index_compatibility_version",
                                        "7.0.0"),
                                "tagline",
                                "This is Headrace. It takes _bulk and _doc, and records at POST /v1/records/{stream}.");
                    case "/_cat/health" -> Response.of(200, "text/plain", new TextBuffer().append("headrace green\n"));
                    case "/_cluster/health" -> Response.json(200, "cluster_name", "headrace", "status", "green");
                    case "/_license" ->
                        Response.json(
                                200,
                                "license",
                                Documents.object("status", "active", "type", "basic", "uid", call.source.journalId()));
                    default ->
                        call.head.method().equals(HttpMethod.PUT)
                                ? Response.json(200, "acknowledged", true)
                                : Response.json(200);
                }));
    }

    @Override
    public Response refusal(HeadraceException problem, Response usual) {
        return error(problem, usual);
    }
}
