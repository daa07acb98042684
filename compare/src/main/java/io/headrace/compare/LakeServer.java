package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.bench.ChildServer;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.Run;
import io.headrace.bench.WireProtocol;
import io.headrace.bench.Workload;
import io.netty.channel.EventLoop;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** A server with a 256 MiB heap, whose one flow takes each stream to the Iceberg table of its name. */
final class LakeServer implements Closeable {
    private static final Pattern LAG = Pattern.compile("(?m)^headrace_flow_lag\\S* (\\d+)");
    private static final Pattern WRITTEN = Pattern.compile("(?m)^headrace_flow_records_total\\S* (\\d+)");

    private final EventLoop loop;
    private final ChildServer child;
    private final HeadraceSubject admin;

    LakeServer(Path folder, EventLoop loop, String targetKeys) throws IOException {
        this.loop = loop;
        this.child = new ChildServer(
                folder,
                "256m",
                "journal: {segmentBytes: 32MiB}\nflows: {f: {from: [t, fresh], targets: [{type: iceberg, warehouse: lake, %s}]}}"
                        .formatted(targetKeys));
        this.admin = new HeadraceSubject(Contenders.HEADRACE, WireProtocol.HTTP, child);
    }

    LakeReader reader() {
        return new LakeReader(child.folder().resolve("lake"));
    }

    /** Stores records while the flow is paused, and returns the seconds from its resuming until they are committed. */
    double deliver(String stream, List<String> records) throws IOException, InterruptedException {
        admin.post("/v1/flows/f/pause");
        long count = written(admin) + records.size();
        post(stream, records);
        long started = System.nanoTime();
        admin.post("/v1/flows/f/resume");
        commitAfter(admin, count);
        return (System.nanoTime() - started) / 1e9;
    }

    /** Waits until the flow has written this many records, and pauses it. That commits them without waiting for the interval. */
    static void commitAfter(HeadraceSubject admin, long count) throws IOException {
        JournalServer.await("write its backlog", 20, () -> written(admin) >= count);
        admin.post("/v1/flows/f/pause");
    }

    /** Sends records to the running flow, and waits for their commit. */
    void commit(String stream, List<String> records) throws IOException, InterruptedException {
        post(stream, records);
        JournalServer.await("commit", 15, () -> admin.metric(LAG) == 0);
    }

    double residentMebibytes() throws IOException {
        return new ProcessUsage(child.process()).residentMebibytes();
    }

    @Override
    public void close() {
        child.close();
    }

    private void post(String stream, List<String> records) throws IOException, InterruptedException {
        Posts posts = new Posts(
                stream,
                Posts.JSON,
                new Workload(1, 1000, Bodies.CLICK_BYTES),
                records.stream().map(json -> json.getBytes(UTF_8)).toList());
        JournalServer.load(child, loop, posts, posts.size(), Run.AT_PEAK, Duration.ofMinutes(3));
    }

    private static long written(HeadraceSubject admin) {
        try {
            return admin.metric(WRITTEN);
        } catch (IOException targetNotYetOpen) {
            return 0;
        }
    }
}
