package io.headrace.core.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.OnError;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.json.JsonOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.agrona.concurrent.UnsafeBuffer;

/** The lines that a preview adds for targets, and for the stages that skip or drop a record. */
final class OutcomeLines implements DryTargets.Outcomes {
    private final FlowConfig flow;
    private final FlowLanes lanes;
    private final DryTargets targets;
    private final JsonOutput json;

    OutcomeLines(FlowConfig flow, JsonOutput json) {
        this.flow = flow;
        this.lanes = new FlowLanes(flow);
        this.targets = new DryTargets(flow);
        this.json = json;
    }

    /** Returns whether the flow takes records of the sample's stream, and prints a line if it does not. */
    boolean isRead(FlowRecord sample) {
        String id = sample.route().flow();
        if (flow.from().cluster() != null || flow.reads(sample.stream(), id)) {
            return true;
        }
        print(
                "flow",
                id,
                sample,
                "unread",
                Map.of(
                        "because",
                        flow.sideStreams().contains(sample.stream())
                                ? "The flow reads the stream " + sample.stream() + " only to look rows up in it."
                                : "The flow does not read the stream " + sample.stream() + ". It reads "
                                        + flow.from().streams().stream()
                                                .map(String::valueOf)
                                                .collect(Collectors.joining(", "))
                                        + "."));
        return false;
    }

    /** Prints a line if the failure would not make an error record. */
    void noteFailure(StepConfig step, RecordFault fault, FlowRecord failed) {
        OnError outcome = targets.outcomeOf(step, fault, failed);
        if (outcome != OnError.KEEP) {
            print(
                    "flow",
                    failed.route().flow(),
                    failed,
                    outcome == OnError.STOP ? "stopped" : "discarded",
                    Map.of(
                            "because",
                            outcome == OnError.STOP
                                    ? "This failure at '" + step.name()
                                            + "' stops the flow, so no later record is delivered."
                                    : "'" + step.name() + "' has onError: discard, so no error record is kept."));
        }
    }

    /** Prints a line if the stage has put the record in lanes. */
    void noteLanes(StageConfig stage, FlowRecord result) {
        List<String> names = lanes.namesOf(result.lanes() & lanes.bitsMadeBy(stage));
        if (!names.isEmpty()) {
            print("stage", stage.name(), result, "routed", Map.of("lanes", names));
        }
    }

    void deliver(FlowRecord result) {
        targets.offer(result, this);
    }

    void skip(StageConfig stage, FlowRecord record) {
        print("stage", stage.name(), record, "skipped", Map.of("because", Gate.whySkipped(lanes, stage, record)));
    }

    void drop(StageConfig stage, FlowRecord record) {
        print(
                "stage",
                stage.name(),
                record,
                "dropped",
                stage.state().isEmpty()
                        ? Map.of()
                        : Map.of(
                                "because",
                                "The stage has state, which starts empty here. It may emit a result later."));
    }

    @Override
    public void taken(TargetConfig target, FlowRecord record, Map<String, Object> destination) {
        print("target", target.name(), record, "taken", Map.of("destination", destination));
    }

    @Override
    public void refused(TargetConfig target, FlowRecord record, RecordFault fault) {
        print(
                "target",
                target.name(),
                record,
                "refused",
                Documents.object("errorCode", fault.code(), "errorMessage", fault.getMessage()));
        noteFailure(target, fault, record);
    }

    @Override
    public void skipped(TargetConfig target, FlowRecord record) {
        print("target", target.name(), record, "skipped", Map.of("because", Gate.whySkipped(lanes, target, record)));
    }

    private void print(String kind, String id, FlowRecord record, String outcome, Map<String, Object> details) {
        Map<String, Object> line = Documents.object(kind, id, "seq", record.seq());
        if (!record.part().isEmpty()) {
            line.put("part", record.part());
        }
        line.put("outcome", outcome);
        line.putAll(details);
        byte[] bytes = (Documents.write(line) + "\n").getBytes(UTF_8);
        try {
            json.raw(new UnsafeBuffer(bytes), 0, bytes.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
