package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The stages that choose where records go, or that end their way. */
final class RoutingMappings {
    private RoutingMappings() {}

    static void selector(Options options, Draft draft) {
        Map<String, String> lanes = new LinkedHashMap<>();
        Step step = draft.addStage("route");
        String otherwise = null;
        for (Options row : options.rows("lanePredicates")) {
            String lane = draft.lane(row.choice("outputLane", ""));
            String condition = row.choice("predicate", "${false}").strip();
            if (condition.equals("default")) {
                otherwise = lane;
            } else {
                lanes.put(lane, draft.expression(condition));
            }
        }
        if (lanes.isEmpty() && otherwise != null) {
            step.put("lanes", Map.of(otherwise, "${true}"));
        } else {
            step.put("lanes", lanes).put("otherwise", otherwise);
        }
    }

    static void httpRouter(Options options, Draft draft) {
        Map<String, String> lanes = new LinkedHashMap<>();
        for (Options row : options.rows("routerLaneConfigs")) {
            lanes.put(
                    draft.lane(row.choice("outputLane", "")),
                    "${record:attribute('method') == " + Expressions.quote(row.choice("httpMethod", "GET"))
                            + " && str:contains(record:attribute('path'), "
                            + Expressions.quote(draft.evaluated(row.choice("pathParam", "/"))) + ")}");
        }
        String unrouted = draft.newLane("unrouted");
        draft.addStage("route").put("lanes", lanes).put("otherwise", unrouted);
        draft.addStage("fail")
                .put("lane", unrouted)
                .put("message", "No route takes ${record:attribute('method')} ${record:attribute('path')}.");
    }

    static void deduplicator(Options options, Draft draft) {
        List<String> fields = options.paths("fieldsToCompare");
        boolean comparesAll = options.choice("compareFields", "ALL_FIELDS").equals("ALL_FIELDS");
        String within = options.duration("timeWindowSecs", "s");
        Step step = draft.addStage("dedupe")
                .put(
                        "key",
                        comparesAll
                                ? List.of("${json:encode(record:value('/'))}")
                                : fields.stream()
                                        .map(RoutingMappings::typeAndValue)
                                        .toList())
                .put("within", within);
        options.skip("recordCountWindow");
        if (comparesAll) {
            draft.note("Two records are the same only if their fields are in the same order.");
        }
        if (within == null) {
            draft.undecided(
                    "Headrace remembers a key for a time, and not for a number of records. Set 'within', such as 1d.");
        } else {
            draft.note(
                    "Every key is remembered for the whole time, also across restarts, however many records arrive.");
        }
        List<String> outputs = draft.stage().outputLanes();
        if (outputs.size() > 1 && !draft.pipeline().readersOf(outputs.get(1)).isEmpty()) {
            step.put("repeats", draft.lane(outputs.get(1)));
            // A lane of their own lets a later stage take the unique records together with the repeats.
            draft.addStage("route").put("lanes", Map.of(draft.lane(outputs.get(0)), "${true}"));
        }
    }

    /** A key that tells 1 from "1", and that a null or missing field has too. */
    private static String typeAndValue(String path) {
        return "${record:type(" + Expressions.quote(path) + ")}:${json:encode(" + Expressions.valueOf(path) + ")}";
    }

    static void toError(Options options, Draft draft) {
        Step step = draft.addStage("fail");
        if (options.flag("stopPipelineOnError", false)) {
            step.put("message", options.expression("errorMessage")).put("onError", "stop");
        }
        options.skip("errorMessage");
    }

    static void finisher(Options options, Draft draft) {
        draft.addTarget("finish");
        if (options.flag("resetOffset", false)) {
            draft.undecided(
                    "A source never forgets its offset. To read everything in each run, give each run a new folder with --data.");
        }
        draft.note(
                "The finish target ends the whole server, with all its flows, once they have delivered what the journal holds.");
    }
}
