package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.bench.ChildServer;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.Run;
import io.headrace.bench.WireProtocol;
import io.headrace.bench.Workload;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** A server with a 256 MiB heap, whose one flow reads the stream {@code in} and writes the stream {@code out}. */
final class HeadraceStateContender implements StateContender {
    private static final String CONFIG =
            "flows: {f: {from: in, stages: [%s], targets: [{type: stream, stream: out%s}]}}";
    private static final Pattern LAG = Pattern.compile("(?m)^headrace_flow_lag\\S* (\\d+)");

    private static final Workload REQUESTS = new Workload(1, 1000, Bodies.CLICK_BYTES);

    private final EventLoop loop;
    private final ChildServer child;
    private HeadraceSubject admin;

    /** {@code targetKeys} is empty, or starts with a comma. */
    HeadraceStateContender(Path folder, EventLoop loop, String stages, String targetKeys) throws IOException {
        this.loop = loop;
        this.child = new ChildServer(folder, "256m", CONFIG.formatted(stages, targetKeys));
        this.admin = new HeadraceSubject(Contenders.HEADRACE, WireProtocol.HTTP, child);
    }

    @Override
    public void store(List<StateJob.Event> table, List<StateJob.Event> events)
            throws IOException, InterruptedException {
        send("users", table.stream().map(StateJob.Event::json).toList());
        process();
        pause();
        send("in", events.stream().map(StateJob.Event::json).toList());
    }

    void pause() throws IOException {
        admin.post("/v1/flows/f/pause");
    }

    /** One connection keeps the records in order. */
    void send(String stream, List<String> records) throws IOException, InterruptedException {
        if (!records.isEmpty()) {
            Posts posts = new Posts(
                    stream,
                    Posts.JSON,
                    REQUESTS,
                    records.stream().map(json -> json.getBytes(UTF_8)).toList());
            JournalServer.load(child, loop, posts, posts.size(), Run.AT_PEAK, Duration.ofMinutes(3));
        }
    }

    /** The time includes opening the state from its snapshot, and starting with an empty cache. */
    @Override
    public double process() throws IOException {
        long started = System.nanoTime();
        admin.post("/v1/flows/f/resume");
        JournalServer.await("process its backlog", 20, () -> admin.metric(LAG) == 0);
        return (System.nanoTime() - started) / 1e9;
    }

    @Override
    public BodyDigest readOutput() throws IOException {
        BodyDigest digest = new BodyDigest();
        admin.replay("out", (bytes, start, length) -> StateJob.check(bytes, start, length, digest));
        admin.mark("out");
        return digest;
    }

    /** Kills the server and starts it again. The next {@link #readOutput} starts from the first record. */
    void crash() throws IOException {
        child.process().destroyForcibly();
        child.restart();
        admin = new HeadraceSubject(admin.name, WireProtocol.HTTP, child);
    }

    double residentMebibytes() throws IOException {
        return new ProcessUsage(child.process()).residentMebibytes();
    }

    @Override
    public void close() {
        child.close();
    }
}
