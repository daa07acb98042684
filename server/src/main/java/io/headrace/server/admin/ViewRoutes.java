package io.headrace.server.admin;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.ingest.access.Token;
import java.io.IOException;
import java.util.Map;

/** The data behind the console's Graph and System views. */
record ViewRoutes(Served server) {
    void answer(AdminCall call, String route, Map<String, String> options) throws IOException {
        switch (route) {
            case "graph" -> call.answer(new GraphView(server).document(options));
            case "charts" -> call.answer(server.observer().charts(options.getOrDefault("node", "")));
            case "system" -> call.answer(new SystemView(server).document());
            case "stored" ->
                call.answer(new EdgeRecords(server)
                        .stored(options.getOrDefault("stream", ""), options.getOrDefault("source", "")));
            case "passed" -> {
                // Like a trace, it runs the flow's scripts and requests, with the config's secrets.
                server.tokens().grant(call.token()).require(Token.Right.ADMIN);
                call.answer(new EdgeRecords(server)
                        .rerun(
                                options.getOrDefault("flow", ""),
                                options.getOrDefault("from", ""),
                                options.getOrDefault("to", "")));
            }
            default ->
                throw new HeadraceException(
                        ErrorCode.NOT_FOUND, Names.quote(route) + " is not a route here. Load the console again.");
        }
    }
}
