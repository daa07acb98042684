package io.headrace.core.stage;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowLanes;
import io.headrace.engine.Names;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Lets a redrive go on from the middle of a flow. A record that fails after a stateful stage is kept as it left that stage, which
 * would otherwise count it twice, or could not make it again. The point is one internal attribute: the stage's id, the record's
 * part, and its lanes, with spaces between them.
 */
public final class ResumePoint {
    private static final String ATTRIBUTE = HeaderMap.INTERNAL_PREFIX + "resume";

    private ResumePoint() {}

    /** Notes on an error record which stage it had left, if any. */
    public static void mark(FlowRecord error, FlowConfig flow) {
        if (error.lastStage() >= 0) {
            String lanes = String.join(",", new FlowLanes(flow).namesOf(error.lanes()));
            error.attributes()
                    .put(
                            ATTRIBUTE,
                            String.join(
                                    " ", flow.stages().get(error.lastStage()).name(), error.part(), lanes));
        }
    }

    /** A stored record as the flow takes it. One of the flow's own error records becomes the record that failed. */
    public static FlowRecord asReceived(RecordView stored, Route route, FlowConfig flow) {
        FlowRecord record = new FlowRecord(route).load(stored);
        RecordFailure failure =
                stored.stream().equals(Names.errorStream(route.flow())) ? RecordFailure.of(stored) : null;
        return failure == null ? record : restore(failure, record, flow);
    }

    /** Turns a copy of an error record back into the record that failed. If its stage is gone, the last stateful one stands in. */
    public static FlowRecord restore(RecordFailure failure, FlowRecord copy, FlowConfig flow) {
        String point = copy.ownHeaders().get(ATTRIBUTE);
        failure.restore(copy);
        if (point == null) {
            return copy;
        }
        String[] words = point.split(" ", -1);
        int stage = copy.route().stages().indexOf(words[0]);
        stage = stage >= 0 ? stage : IntStream.of(flow.statefulStages()).max().orElse(-1);
        return copy.trace(copy.position(), words[1], stage < 0 ? 0 : 1L << stage)
                .inLanes(new FlowLanes(flow).within(List.of(words[2].split(",", -1))));
    }
}
