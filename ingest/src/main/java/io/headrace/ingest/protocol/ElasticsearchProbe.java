package io.headrace.ingest.protocol;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.json.Documents;
import io.headrace.engine.value.TextBuffer;
import io.netty.handler.codec.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What Elasticsearch's clients ask before they send, and the form of its errors. */
record ElasticsearchProbe(String path) implements Protocol {
    static final Set<String> PATHS = Set.of("/", "/_cat/health", "/_cluster/health");

    /** Clients choose their request format by it. */
    private static final String VERSION = "8.17.0";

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
    public Reply read(Call call) {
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
                                "This is Headrace. It takes _bulk, and records at POST /v1/records/{stream}.");
                    case "/_cat/health" -> Response.of(200, "text/plain", new TextBuffer().append("headrace green\n"));
                    default -> Response.json(200, "cluster_name", "headrace", "status", "green");
                }));
    }

    @Override
    public Response refusal(HeadraceException problem, Response usual) {
        return error(problem, usual);
    }
}
