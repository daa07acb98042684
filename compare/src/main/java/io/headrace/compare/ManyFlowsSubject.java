package io.headrace.compare;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.headrace.bench.ChildServer;
import io.headrace.bench.Dialogue;
import io.headrace.bench.FlowTrial;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.LineInput;
import io.headrace.bench.LossCheck;
import io.headrace.bench.Run;
import io.headrace.bench.WireProtocol;
import io.headrace.bench.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server with some flows, each of which takes a stream of its own through two stages to files. It notes a round's processor time. */
final class ManyFlowsSubject extends HeadraceSubject {
    private static final String FLOW = """
              f%1$d:
                from: in-%1$d
                stages:
                  - {type: expression, attributes: {sender: "${record:value('/conn')}"}}
                  - {type: filter, keep: "${record:valueOrDefault('/total', 101) > 100}"}
                targets: [{type: files, root: out/%1$d, maxIdle: 1s}]
            """;

    private static final Pattern AT_HEAD = Pattern.compile("(?m)^headrace_flows_at_head (\\d+)");
    private static final long PATIENCE_NANOS = MINUTES.toNanos(2);

    final ProcessUsage usage;

    private final Path out;
    private final int flows;
    private final boolean feedsFlows;
    private Duration markedCpu = Duration.ZERO;
    private Duration roundCpu = Duration.ZERO;

    private ManyFlowsSubject(String name, ChildServer child, int flows, boolean feedsFlows) {
        super(name, WireProtocol.HTTP, child);
        this.usage = new ProcessUsage(child.process());
        this.out = child.folder().resolve("out");
        this.flows = flows;
        this.feedsFlows = feedsFlows;
    }

    /** Returns once every flow is running. Unless {@code feedsFlows}, the load goes to a stream that no flow reads. */
    static ManyFlowsSubject start(String name, Path folder, int flows, boolean feedsFlows) throws IOException {
        String config =
                IntStream.range(0, flows).mapToObj(FLOW::formatted).collect(Collectors.joining("", "flows:\n", ""));
        ManyFlowsSubject server =
                new ManyFlowsSubject(name, new ChildServer(folder, "256m", config), flows, feedsFlows);
        for (long started = System.nanoTime(); server.metric(AT_HEAD) < flows; ) {
            pause(started, 10 * FlowTrial.POLL_NANOS, "started");
        }
        return server;
    }

    /** The processor time from the last round's first request until its last file was finished. */
    Duration roundCpu() {
        return roundCpu;
    }

    @Override
    public Dialogue dialogue(String stream, Workload work, int connection) {
        return super.dialogue(feedsFlows ? "in-" + connection % flows : stream, work, connection);
    }

    @Override
    public void mark(String stream) throws IOException {
        super.mark(stream);
        markedCpu = usage.cpuTime();
    }

    /** The wait looks only at the files, since asking the server would add to its processor time. */
    @Override
    public void settle(Run.RunResult run) throws IOException {
        super.settle(run);
        for (long started = System.nanoTime(); feedsFlows && finishedRecords() < run.records(); ) {
            pause(started, 5 * FlowTrial.POLL_NANOS, "delivered");
        }
        roundCpu = usage.cpuTime().minus(markedCpu);
    }

    @Override
    public void readBack(String stream, LossCheck check) throws IOException {
        if (!feedsFlows) {
            super.readBack(stream, check);
        }
        for (Path file : finishedFiles()) {
            try (InputStream in = Files.newInputStream(file)) {
                for (LineInput lines = new LineInput(in); lines.next(); ) {
                    check.accept(lines.bytes(), lines.start(), lines.length());
                }
            }
            Files.delete(file);
        }
    }

    private long finishedRecords() throws IOException {
        long bytes = 0;
        for (Path file : finishedFiles()) {
            bytes += Files.size(file);
        }
        return bytes / (Trials.RECORD_BYTES + 1);
    }

    private List<Path> finishedFiles() throws IOException {
        List<Path> finished = new ArrayList<>();
        for (int flow = 0; flow < flows; flow++) {
            try (Stream<Path> files = Files.list(out.resolve(Integer.toString(flow)))) {
                files.filter(file -> file.getFileName().toString().startsWith("f"))
                        .sorted()
                        .forEach(finished::add);
            }
        }
        return finished;
    }

    private static void pause(long startedNanos, long nanos, String goal) throws IOException {
        if (System.nanoTime() - startedNanos > PATIENCE_NANOS) {
            throw new IOException("The flows had not all " + goal + " after two minutes.");
        }
        LockSupport.parkNanos(nanos);
    }
}
