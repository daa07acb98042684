package io.headrace.server.admin;

import io.headrace.core.config.FlowStart;
import io.headrace.core.config.StreamPattern;
import io.headrace.core.consumer.Consumers;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.ingest.access.Grant;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** {@code GET /v1/groups}, {@code POST /v1/groups/{group}/{action}} and {@code POST /v1/cursors/{name}}. */
final class GroupRoutes {
    static final String LIST = "/v1/groups";
    static final String PREFIX = LIST + "/";
    static final String CURSORS = "/v1/cursors/";

    private GroupRoutes() {}

    /** {@code path} is what follows the prefix. A group's name may have slashes of its own. */
    static Map<String, Object> act(Consumers consumers, AdminCall call, String path, Map<String, String> options)
            throws IOException {
        String group = path.substring(0, Math.max(0, path.lastIndexOf('/')));
        String action = path.substring(path.lastIndexOf('/') + 1);
        call.requireAction(
                "This path changes a group. Use POST, or read " + LIST + ".",
                options.keySet(),
                action.equals("reset") ? List.of("to", "stream") : List.of());
        switch (action) {
            case "reset" -> {
                Set<String> streams = streamsOf(consumers, options, Grant.EVERYTHING);
                return Documents.object(
                        "group",
                        group,
                        "offsets",
                        consumers.groups.reset(group, streams, FlowStart.parse(required(options, "to"))));
            }
            case "hold", "release" -> consumers.groups.hold(group, action.equals("hold"));
            case "delete" -> consumers.groups.delete(group);
            default ->
                throw new HeadraceException(
                        ErrorCode.NOT_FOUND,
                        Names.quote(action) + " is not an action. Use reset, hold, release or delete.");
        }
        return Documents.object("group", group, "done", action);
    }

    /** Stores that a reader has finished with some streams' records through a sequence. */
    static Map<String, Object> commit(
            Consumers consumers, AdminCall call, Grant grant, String name, Map<String, String> options)
            throws IOException {
        call.requireAction(
                "This path moves a cursor. Use POST, or read /v1/records with cursor=NAME.",
                options.keySet(),
                List.of("stream", "seq"));
        required(options, "stream");
        String seq = required(options, "seq");
        if (!seq.matches("\\d{1,18}") || Long.parseLong(seq) > consumers.ranges.durableSeq()) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "seq is " + Names.quote(seq)
                            + ", which is no sequence of this journal. Give the seq of the last record that you have handled.");
        }
        Map<String, Long> offsets = streamsOf(consumers, options, grant).stream()
                .collect(Collectors.toMap(stream -> stream, stream -> Long.parseLong(seq) + 1));
        consumers.groups.moveTo(name, offsets);
        return Documents.object(
                "cursor",
                name,
                "seq",
                Long.parseLong(seq),
                "streams",
                new TreeSet<>(offsets.keySet()).stream().toList());
    }

    /** The named streams, and those of the client's that match a pattern now. */
    private static Set<String> streamsOf(Consumers consumers, Map<String, String> options, Grant grant) {
        Set<String> streams = new TreeSet<>();
        for (String name : ReplayQuery.names(options.get("stream"))) {
            Names.requireStream(name.replaceAll("[*?]", "x"));
            if (ReplayQuery.isPattern(name)) {
                consumers.partitions.streams().stream()
                        .filter(StreamPattern.parse(name)::matches)
                        .filter(grant::covers)
                        .forEach(streams::add);
            } else {
                grant.requireStream(name);
                streams.add(name);
            }
        }
        if (streams.isEmpty() && options.containsKey("stream")) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "No stream matches " + Names.quote(options.get("stream"))
                            + ", so nothing was changed. Check the pattern.");
        }
        return streams;
    }

    private static String required(Map<String, String> options, String name) {
        return Optional.ofNullable(options.get(name))
                .orElseThrow(() -> new HeadraceException(
                        ErrorCode.BAD_PARAMETER, "The parameter " + name + " is required. Add it."));
    }
}
