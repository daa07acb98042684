package io.headrace.plugins.http.elasticsearch;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.remote.ServerUrl;
import io.headrace.plugins.http.Caller;
import io.headrace.plugins.http.HttpAnswer;
import io.headrace.plugins.http.HttpEndpoint;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Posts to one of a cluster's nodes, and moves on to the next when that one fails. For one thread. */
final class Nodes {
    private static final Limits LIMITS = Settings.defaults(Limits.class);

    /**
     * A node's answer.
     *
     * @param json the body, or null if that is not JSON
     * @param summary the node and the status, in a sentence
     * @param isRepeat whether another node was sent the request first, and may have acted on it
     */
    record Reply(int status, JsonSpan json, Duration retryAfter, String summary, boolean isRepeat) {
        ServerError error() {
            return new ServerError(status, json.get("error"));
        }

        String describe() {
            return status == 401 ? summary : summary + error().describe();
        }
    }

    private record ClusterNode(String base, Caller caller) {}

    private final List<ClusterNode> nodes = new ArrayList<>();
    private final Map<String, String> headers = new HashMap<>(Map.of("user-agent", "Headrace"));
    private final JsonScanner scanner = new JsonScanner(LIMITS.nesting());
    private int current;

    Nodes(ClusterAccess access) {
        for (ServerUrl url : access.url()) {
            String base = url.toString().replaceFirst("/+$", "");
            HttpEndpoint endpoint = new HttpEndpoint(
                    Expression.parse(base),
                    HttpEndpoint.Method.POST,
                    Map.of(),
                    null,
                    null,
                    List.of(),
                    access.ca(),
                    access.timeout());
            nodes.add(new ClusterNode(base, new Caller(endpoint, /* hasBody= */ true)));
        }
        access.authorization().ifPresent(login -> headers.put("authorization", login));
    }

    /** Returns the first answer that is not a node's own failure, or else the last. {@code path} starts with a slash. */
    Reply post(String path, String contentType, byte[] body) throws IOException {
        headers.put("content-type", contentType);
        List<String> failures = new ArrayList<>();
        for (int tried = 1; ; tried++) {
            ClusterNode node = nodes.get(current);
            try (HttpAnswer answer =
                    node.caller().send(new Caller.RequestHead(URI.create(node.base() + path), headers), body)) {
                if (answer.status() < 500 || tried == nodes.size()) {
                    return new Reply(
                            answer.status(),
                            parse(answer.body(LIMITS)),
                            answer.retryAfter(),
                            answer.describe(),
                            tried > 1);
                }
                failures.add(answer.describe());
            } catch (IOException e) {
                failures.add(String.valueOf(e.getMessage()));
                if (tried == nodes.size() || e instanceof InterruptedIOException) {
                    throw new IOException(String.join(" ", failures), e);
                }
            }
            current = (current + 1) % nodes.size();
        }
    }

    private JsonSpan parse(byte[] body) {
        try {
            return JsonSpan.parse(body, scanner);
        } catch (HeadraceException notJson) {
            return JsonSpan.of("null"); // The status says all that is known of such an answer.
        }
    }
}
