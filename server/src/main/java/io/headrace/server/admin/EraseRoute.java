package io.headrace.server.admin;

import io.headrace.core.erase.EraseRequest;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.kit.Suggestions;
import io.headrace.kit.expression.Scope;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** {@code POST /v1/erase}. */
final class EraseRoute {
    static final String PATH = "/v1/erase";

    private static final List<String> OPTIONS = List.of("where", "stream", "yes");

    private EraseRoute() {}

    static Map<String, Object> act(Served server, AdminCall call, Map<String, String> options) throws IOException {
        call.requireAction("This path erases records. Use POST.", options.keySet(), OPTIONS);
        if (call.target().parameters().getOrDefault("stream", List.of()).contains("")) {
            throw bad("stream is empty. Name a stream, or leave it out to search them all.");
        }
        String where = options.get("where");
        if (where == null) {
            throw bad("where is missing. Say which records to erase, as in record:value('/user') == 'u17'.");
        }
        Set<String> streams = ReplayQuery.names(options.get("stream"));
        requireKnown(streams, server);
        return server.erasing()
                .run(new EraseRequest(
                        ReplayQuery.condition("where", where, Scope.REMOTE),
                        streams,
                        ReplayQuery.isOn(options, "", "yes")));
    }

    /** A mistyped name would erase nothing, and look like success. */
    private static void requireKnown(Set<String> streams, Served server) {
        Set<String> known = server.status().get().get("streams") instanceof Map<?, ?> all
                ? all.keySet().stream().map(String::valueOf).collect(Collectors.toSet())
                : Set.of();
        for (String stream : streams) {
            if (!known.contains(stream)) {
                throw bad("The journal has no stream " + Names.quote(stream) + ". "
                        + (known.isEmpty() ? "Check the data folder." : Suggestions.advice(stream, known)));
            }
        }
    }

    private static HeadraceException bad(String message) {
        return new HeadraceException(ErrorCode.BAD_PARAMETER, message);
    }
}
