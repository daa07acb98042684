package io.headrace.server.admin;

import io.headrace.core.Replicas;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.ingest.protocol.Parameters;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code GET /v1/tables} and {@code POST /v1/tables/{action}}. */
final class TableRoutes {
    static final String LIST = "/v1/tables";
    static final String PREFIX = LIST + "/";

    private static final Map<String, List<String>> PARAMETERS = Map.of(
            "reload", List.of("table", "source"),
            "validate", List.of("flow", "table", "ignore", "repair"),
            "sequences", List.of("flow"));

    private TableRoutes() {}

    static Map<String, Object> act(Replicas replicas, AdminCall call, String action) throws IOException {
        List<String> known = PARAMETERS.get(action);
        if (known == null) {
            throw new HeadraceException(
                    ErrorCode.NOT_FOUND, Names.quote(action) + " is not an action. Use reload, validate or sequences.");
        }
        Map<String, List<String>> given = call.target().parameters();
        call.requireAction("This path acts on tables. Use POST, or read " + LIST + ".", given.keySet(), known);
        if (!given.containsKey(known.get(0))) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER, "The parameter " + known.get(0) + " is required. Add it.");
        }
        List<String> tables = given.getOrDefault("table", List.of());
        try {
            return switch (action) {
                case "reload" -> Documents.object("reloading", replicas.reload(single(given, "source"), tables));
                case "sequences" -> Documents.object("sequences", replicas.carrySequences(single(given, "flow")));
                default ->
                    Documents.object(
                            "tables",
                            replicas.validate(
                                    single(given, "flow"),
                                    tables,
                                    Set.copyOf(given.getOrDefault("ignore", List.of())),
                                    given.containsKey("repair")
                                            && ReplayQuery.isOn(
                                                    Map.of("repair", single(given, "repair")), "", "repair")));
            };
        } catch (IOException e) {
            throw new HeadraceException(ErrorCode.FLOW_CONFLICT, IoErrors.describe(e));
        }
    }

    private static String single(Map<String, List<String>> given, String name) {
        return Parameters.single(name, given.getOrDefault(name, List.of("")));
    }
}
