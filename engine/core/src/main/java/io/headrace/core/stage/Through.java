package io.headrace.core.stage;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.replay.Replay;
import io.headrace.core.state.Tick;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import java.time.Instant;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies a flow's stages to a replay, and delivers nothing. Records of other streams are left out, and state starts empty. */
public final class Through implements Replay.Transform, Chain.RecordSink {
    private static final Logger LOG = LoggerFactory.getLogger(Through.class);

    private final FlowConfig flow;
    private final Chain chain;
    private final StateDriver driver;
    private final Set<String> sideStreams;
    private final String tickStream;
    private final FlowRecord record;

    private Consumer<FlowRecord> out = unused -> {};

    public Through(String id, FlowConfig flow, Limits limits, Instant now) {
        this.flow = flow;
        this.record = new FlowRecord(flow.route(id, 1, now));
        this.chain = new Chain(flow, record.route(), limits, this);
        this.driver = chain.driver();
        this.sideStreams = flow.sideStreams();
        this.tickStream = flow.isStateful() ? Names.tickStream(id) : "";
    }

    @Override
    public void apply(RecordView input, Consumer<FlowRecord> printer) {
        out = printer;
        if (input.stream().equals(tickStream)) {
            driver.tick(input.seq(), input.receivedAt().micros(), Tick.of(input, flow));
            return;
        }
        boolean isSide = sideStreams.contains(input.stream());
        if (!isSide || flow.reads(input.stream(), record.route().flow())) {
            driver.begin(input.seq(), input.receivedAt().micros());
            chain.run(record.load(input));
            driver.end();
        }
        if (isSide) {
            driver.side(record.load(input), (stage, fault) -> reject("", stage, fault));
        }
    }

    @Override
    public void finish(Consumer<FlowRecord> printer) {
        out = printer;
        driver.closeWindows();
    }

    @Override
    public boolean reads(String stream) {
        return flow.reads(stream, record.route().flow()) || sideStreams.contains(stream) || stream.equals(tickStream);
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
