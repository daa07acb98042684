package io.headrace.core.stage;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.replay.RecordPrinter;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.json.JsonOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints sample records as they come in and after each of a flow's stages, as JSON lines that start with the stage. */
public final class Preview implements Chain.RecordSink, AutoCloseable {
    private final FlowRecord record;
    private final FlowRecord received;
    private final Chain chain;
    private final StateDriver driver;
    private final JsonOutput json;
    private final RecordPrinter printer;

    private final @Nullable OutcomeLines outcomes;
    private boolean cameOut;

    /** {@code showsTargets} adds a line for each target, and for each stage that skips or drops a record. */
    public Preview(FlowConfig flow, Route route, Limits limits, boolean showsTargets, OutputStream out) {
        this.record = new FlowRecord(route);
        this.received = new FlowRecord(route);
        this.chain = new Chain(flow, route, limits, this);
        this.driver = chain.driver();
        this.json = new JsonOutput(out);
        this.printer = new RecordPrinter(json);
        this.outcomes = showsTargets ? new OutcomeLines(flow, json) : null;
    }

    public void show(FlowRecord sample) throws IOException {
        received.load(sample);
        cameOut = false;
        try {
            print(sample.source(), sample);
            if (outcomes == null || outcomes.isRead(sample)) {
                driver.begin(sample.seq(), sample.receivedAt().micros());
                // An error record goes on from the stateful stage that it had left.
                chain.run(record.load(sample)
                        .trace(sample.seq(), sample.part(), sample.passed())
                        .inLanes(sample.lanes()));
                driver.end();
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        if (!cameOut && outcomes == null) {
            json.raw(Documents.write(
                            Documents.object("seq", sample.seq(), "dropped", true, "after", record.stagesPath()))
                    + "\n");
        }
        json.flush();
    }

    /** Prints what the stages still hold in open windows, after the last sample. */
    public void finish() throws IOException {
        try {
            driver.closeWindows();
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        json.flush();
    }

    @Override
    public void observe(StepConfig stage, FlowRecord result) {
        print(stage.name(), result);
        if (outcomes != null && stage instanceof StageConfig config) {
            outcomes.noteLanes(config, result);
        }
    }

    @Override
    public void event(StepConfig stage, FlowRecord event) {
        print(stage.name(), event);
    }

    @Override
    public void accept(FlowRecord result) {
        cameOut |= !result.isFromTimer();
        if (outcomes != null) {
            outcomes.deliver(result);
        }
    }

    @Override
    public void skip(StageConfig stage, FlowRecord skipped) {
        if (outcomes != null) {
            outcomes.skip(stage, skipped);
        }
    }

    @Override
    public void drop(StageConfig stage, FlowRecord dropped) {
        if (outcomes != null) {
            outcomes.drop(stage, dropped);
        }
    }

    @Override
    public void reject(String part, StepConfig stage, RecordFault fault) {
        cameOut = true;
        print(
                stage.name(),
                RecordFailure.report(
                        new FlowRecord(received.route()).load(received), part, stage, fault, List.of(), Instant.now()));
        if (outcomes != null) {
            outcomes.noteFailure(stage, fault, received);
        }
    }

    @Override
    public void close() {
        chain.close();
    }

    private void print(String stage, FlowRecord result) {
        try {
            printer.printRecord("\"stage\":\"" + stage + "\",", result);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
