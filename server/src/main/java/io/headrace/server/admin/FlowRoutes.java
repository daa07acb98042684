package io.headrace.server.admin;

import io.headrace.core.config.FlowStart;
import io.headrace.core.flow.Flows;
import io.headrace.core.flow.Rewinding;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** {@code POST /v1/flows/{flow}/{action}}. */
final class FlowRoutes {
    static final String PREFIX = "/v1/flows/";

    private static final List<String> REWIND_OPTIONS = List.of("to", "replace", "skip", "dryRun");

    private FlowRoutes() {}

    /** {@code path} is what follows the prefix. */
    static Map<String, Object> act(Flows flows, AdminCall call, String path, Map<String, String> options)
            throws IOException {

        String id = path.substring(0, Math.max(0, path.indexOf('/')));
        String action = path.substring(path.indexOf('/') + 1);
        call.requireAction(
                "This path controls a flow. Use POST, or read /v1/status.",
                options.keySet(),
                action.equals("rewind") ? REWIND_OPTIONS : List.of());
        switch (action) {
            case "pause" -> flows.named(id).pause();
            case "resume" -> flows.named(id).resume();
            case "forget" -> flows.forget(id);
            case "redrive" -> {
                return Documents.object("flow", id, "redriven", flows.named(id).redrive());
            }
            case "reset-state" -> {
                return Documents.object("flow", id, "effect", flows.named(id).resetState());
            }
            case "rewind" -> {
                return flows.named(id).rewind(rewind(options));
            }
            default ->
                throw new HeadraceException(
                        ErrorCode.NOT_FOUND,
                        Names.quote(action)
                                + " is not an action. Use pause, resume, forget, rewind, redrive or reset-state.");
        }
        return Documents.object("flow", id, "done", action);
    }

    private static Rewinding.RewindRequest rewind(Map<String, String> options) {
        return new Rewinding.RewindRequest(
                FlowStart.parse(options.getOrDefault("to", "")),
                ReplayQuery.isOn(options, "", "replace"),
                ReplayQuery.isOn(options, "", "skip"),
                ReplayQuery.isOn(options, "", "dryRun"));
    }
}
