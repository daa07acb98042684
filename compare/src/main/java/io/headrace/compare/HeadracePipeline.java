package io.headrace.compare;

import io.headrace.bench.Dialogue;
import io.headrace.bench.FlowTrial;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.LossCheck;
import io.headrace.bench.Run;
import io.headrace.bench.Subject;
import io.headrace.bench.Workload;
import io.headrace.kit.config.Address;
import java.io.IOException;

/** A server whose flow runs while it ingests. A run is settled once its records are in finished, synced files. */
record HeadracePipeline(HeadraceSubject server, FlowTrial flow) implements Subject {
    @Override
    public String name() {
        return server.name();
    }

    @Override
    public Address address() {
        return server.address();
    }

    @Override
    public Dialogue dialogue(String stream, Workload work, int connection) {
        return server.dialogue(stream, work, connection);
    }

    @Override
    public void mark(String stream) throws IOException {
        flow.resume();
    }

    @Override
    public void settle(Run.RunResult run) throws IOException {
        flow.finish(run);
    }

    @Override
    public void readBack(String stream, LossCheck check) throws IOException {
        flow.readBack(check);
    }

    @Override
    public void discard(String stream) throws IOException {
        server.discard(stream);
    }

    @Override
    public void close() {
        server.close();
    }
}
