package io.headrace.server.cases;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.replay.RecordPrinter;
import io.headrace.core.stage.ResumePoint;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.value.FieldType;
import io.headrace.kit.config.StandIns;
import io.headrace.kit.json.JsonSpan;
import io.headrace.server.config.CaseFile;
import io.headrace.server.config.ServerConfig;
import io.headrace.server.config.YamlJson;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A stored record as a test case, which expects what the flow does with that record alone.
 *
 * @param yaml a list with the one case, after the warnings as comments
 */
public record SavedCase(String yaml, List<String> warnings) {

    /** One of the flow's own error records is saved as the record that failed. */
    public static SavedCase of(ServerConfig config, String id, RecordView stored) throws IOException {
        FlowConfig flow = config.flow(id);
        FlowRecord record = ResumePoint.asReceived(stored, flow.route(id, 1, Instant.EPOCH), flow);
        if (record.lastStage() >= 0) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "This error record holds what a stateful stage made, which is not an input of the flow. "
                            + (record.isFromTimer()
                                    ? "Save the records of its window instead."
                                    : "Save record " + record.seq() + " instead, from which it came."));
        }
        JsonObject saved = new JsonObject()
                .put("name", "record " + record.seq() + " of " + record.stream())
                .put("flow", id)
                .put("input", List.of(input(record)));
        List<String> warnings = new ArrayList<>();
        try {
            withResults(saved, CaseRun.of(config, CaseFile.parse(toYaml(saved))));
        } catch (CaseMistake mistake) {
            if (mistake.key.endsWith(".stream")) {
                throw new HeadraceException(
                        ErrorCode.BAD_PARAMETER,
                        "The flow " + Names.quote(id) + " does not read the stream " + Names.quote(record.stream())
                                + ". Choose a flow that does.");
            }
            warnings.add("The case has no expectations yet, and fails until it has, because "
                    + String.valueOf(mistake.getMessage()).replaceAll("[^ -~]+", " "));
        }
        if (flow.isStateful()) {
            warnings.add(
                    "The case starts with empty state, so its results can differ from the real flow's. Add the earlier inputs, or the lookup rows, that they depend on.");
        }
        String yaml = toYaml(saved);
        if (StandIns.areIn(yaml)) {
            warnings.add("The results have stand-ins for unset variables. To test with values, set those under env.");
        }
        return new SavedCase(
                warnings.stream().map(warning -> "# " + warning + "\n").collect(Collectors.joining()) + yaml, warnings);
    }

    /** Adds {@code expect} and {@code errors}. A message is left out, since a later release may word it better. */
    static JsonObject withResults(JsonObject saved, CaseRun run) {
        JsonObject expect = new JsonObject();
        run.delivered.forEach((target, records) ->
                expect.put(target, records.stream().map(Differences::brief).toList()));
        saved.put("expect", expect.json());
        return run.errors.isEmpty()
                ? saved
                : saved.put(
                        "errors",
                        run.errors.stream()
                                .map(error -> JsonObject.keeping(error, name -> !name.equals("message")))
                                .toList());
    }

    private static String toYaml(JsonObject saved) {
        return YamlJson.toYaml(JsonSpan.of("[" + saved.json().source() + "]"), 5);
    }

    private static JsonSpan input(FlowRecord record) {
        JsonSpan printed = RecordPrinter.asJson(record);
        JsonObject input = new JsonObject()
                .put("stream", record.stream())
                .put("source", record.source())
                .put("at", record.receivedAt().iso());
        Map<String, JsonSpan> parts = JsonObject.members(printed);
        if (record.kind() == PayloadKind.BYTES) {
            parts.put(
                    "fieldTypes",
                    new JsonObject().put("/bytes", FieldType.BYTE_ARRAY.name()).json());
        }
        JsonSpan headers = printed.get("change");
        parts.put(
                "change",
                JsonObject.keeping(
                        headers,
                        name -> record.attributes().isChange()
                                && (name.equals(ChangeHeader.Q_H_CHANGE_SEQ.name())
                                        || !headers.get(name).text().isEmpty())));
        for (String name : List.of("attributes", "change", "before", "fieldTypes", "fieldAttributes")) {
            Optional.ofNullable(parts.get(name))
                    .filter(part -> !part.source().equals("{}"))
                    .ifPresent(part -> input.put(name, part));
        }
        return input.put("value", printed.get("value")).json();
    }
}
