package io.headrace.core.stage;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.replay.Replay;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import java.time.Instant;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies a flow's stages to a replay, and delivers nothing. Records of other streams are left out. */
public final class Through implements Replay.Transform, Chain.RecordSink {
    private static final Logger LOG = LoggerFactory.getLogger(Through.class);

    private final FlowConfig flow;
    private final Chain chain;
    private final FlowRecord record;

    private Consumer<FlowRecord> out = unused -> {};

    public Through(String id, FlowConfig flow, Limits limits, Instant now) {
        this.flow = flow;
        this.record = new FlowRecord(flow.route(id, 1, now));
        this.chain = new Chain(flow, record.route(), limits, this);
    }

    @Override
    public void apply(RecordView input, Consumer<FlowRecord> printer) {
        out = printer;
        chain.run(record.load(input));
    }

    @Override
    public boolean reads(String stream) {
        return flow.reads(stream, record.route().flow());
    }

    @Override
    public void accept(FlowRecord result) {
        out.accept(result);
    }

    @Override
    public void reject(String part, StepConfig stage, RecordFault fault) {
        LOG.warn(
                "Sequence {} fails at stage '{}': {} - {}",
                record.seq(),
                stage.name(),
                fault.code(),
                fault.getMessage());
    }
}
