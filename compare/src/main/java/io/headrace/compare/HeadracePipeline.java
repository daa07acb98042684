package io.headrace.compare;

import io.headrace.bench.ChildServer;
import io.headrace.bench.FlowTrial;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.LossCheck;
import io.headrace.bench.Run;
import io.headrace.bench.WireProtocol;
import java.io.IOException;

/** A server whose flow runs while it ingests. A run is settled once its records are in finished, synced files. */
final class HeadracePipeline extends HeadraceSubject {
    private final FlowTrial trial;

    HeadracePipeline(ChildServer child) throws IOException {
        super(Contenders.HEADRACE, WireProtocol.HTTP, child);
        this.trial = flow();
    }

    @Override
    public void mark(String stream) throws IOException {
        trial.resume();
    }

    @Override
    public void settle(Run.RunResult run) throws IOException {
        trial.finish(run);
    }

    @Override
    public void readBack(String stream, LossCheck check) throws IOException {
        trial.readBack(check);
    }
}
