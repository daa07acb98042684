package io.headrace.plugins.http;

import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.expression.Expression;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Tries a service with a HEAD request, which has no effect and brings no data. */
final class HttpProbe {
    private HttpProbe() {}

    /** @param isFetched whether the component gets this very URL, so that it must exist */
    static Optional<String> of(HttpEndpoint endpoint, boolean isFetched) throws IOException {
        Optional<URI> origin = new UrlTemplate(endpoint.url()).fixedOrigin();
        if (origin.isEmpty()) {
            return Optional.empty();
        }
        Map<String, Expression> headers = new LinkedHashMap<>(endpoint.headers());
        headers.values().removeIf(Expression::needsRecord);
        boolean isWhole = !endpoint.url().needsRecord();
        Caller caller = new Caller(
                new HttpEndpoint(
                        isWhole
                                ? endpoint.url()
                                : Expression.parse(origin.get().resolve("/").toString()),
                        HttpEndpoint.Method.HEAD,
                        headers,
                        endpoint.user(),
                        endpoint.password(),
                        endpoint.allowHosts(),
                        endpoint.ca(),
                        endpoint.timeout()),
                false);
        try (HttpAnswer answer = caller.send(caller.requestFor(new FlowRecord(Route.NONE)), null)) {
            int status = answer.status();
            boolean isSameRequest =
                    isWhole && headers.size() == endpoint.headers().size();
            boolean isDown = status >= 500 && status != 501; // A service may answer HEAD itself with 404, 405 or 501.
            if (isSameRequest && (isDown || status == 401 || (isFetched && (status == 403 || status == 404)))) {
                throw new IOException(answer.describe() + (isDown ? " Check the service's log." : ""));
            }
            if (status == 401) {
                // The real request has another path or more headers, so this refusal neither proves nor clears the
                // login.
                return Optional.empty();
            }
            return Optional.of(Hosts.nameOf(origin.get()) + " answered " + status
                    + " to a HEAD request. The real request was not tried");
        }
    }
}
