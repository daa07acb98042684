package io.headrace.compare;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.bench.ChildServer;
import io.headrace.bench.Dialogue;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.Run;
import io.headrace.bench.WireProtocol;
import io.headrace.bench.Workload;
import io.headrace.kit.config.Durations;
import io.netty.channel.EventLoop;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** A Headrace server whose journal is filled, rewritten and read back. */
final class JournalServer implements Closeable {
    static final String AS_WRITTEN = "Headrace, before rewriting";

    private static final String HEAP = "128m";
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Pattern WRITTEN = Pattern.compile("(?m)^headrace_journal_written_bytes_total (\\d+)");

    /** Something to wait for. */
    @FunctionalInterface
    interface Condition {
        boolean holds() throws IOException;
    }

    final SegmentFolders segments;
    private final EventLoop loop;
    private final ChildServer child;
    private HeadraceSubject subject;
    private long writtenBeforeRestart;

    JournalServer(Path folder, EventLoop loop, String config) throws IOException {
        this.loop = loop;
        this.child = new ChildServer(folder, HEAP, config);
        this.segments = new SegmentFolders(child.folder().resolve("data/journal"));
        this.subject = new HeadraceSubject(Contenders.HEADRACE, WireProtocol.HTTP, child);
    }

    /** Asks the server's admin listener. It is valid until the next {@link #rewriteAll}. */
    HeadraceSubject admin() {
        return subject;
    }

    /** Sends the next requests, as fast as the server takes them. */
    void send(Posts posts, int requests) throws IOException, InterruptedException {
        load(posts, requests, Run.AT_PEAK, PATIENCE);
    }

    /** Sends the next requests at a rate in records a second, for at most {@code duration}. */
    Run.RunResult load(Posts posts, int requests, double rate, Duration duration)
            throws IOException, InterruptedException {
        return load(child, loop, posts, requests, rate, duration);
    }

    static Run.RunResult load(
            ChildServer child, EventLoop loop, Posts posts, int requests, double rate, Duration duration)
            throws IOException, InterruptedException {
        HeadraceSubject sender = new HeadraceSubject(Contenders.HEADRACE, WireProtocol.HTTP, child) {
            @Override
            public Dialogue dialogue(String stream, Workload work, int connection) {
                return posts.dialogue(connection);
            }
        };
        long bytes = (long) requests * posts.shape.batch() * posts.shape.recordBytes();
        return new Run(loop, posts.shape, rate, duration, bytes).against(sender, posts.stream);
    }

    BodyDigest read(String stream) throws IOException {
        BodyDigest read = new BodyDigest();
        subject.replay(stream, read::add);
        return read;
    }

    /** What the journal would take if no segment had been rewritten. */
    long writtenBytes() throws IOException {
        return writtenBeforeRestart + subject.metric(WRITTEN);
    }

    /** Closes the open segment by a restart, waits until the server has rewritten every closed one, and returns their bytes. */
    long rewriteAll() throws IOException {
        writtenBeforeRestart = writtenBytes();
        child.restart();
        subject = new HeadraceSubject(subject.name, WireProtocol.HTTP, child);
        awaitRewritten();
        return segments.closedBytes();
    }

    void awaitRewritten() throws IOException {
        await("rewrite its closed segments", 20, segments::isAllRewritten);
    }

    /** {@code task} completes "The server did not". */
    static void await(String task, int pollMillis, Condition isDone) throws IOException {
        long started = System.nanoTime();
        while (!isDone.holds()) {
            if (System.nanoTime() - started > PATIENCE.toNanos()) {
                throw new IOException("The server did not " + task + " within " + Durations.format(PATIENCE) + ".");
            }
            LockSupport.parkNanos(MILLISECONDS.toNanos(pollMillis));
        }
    }

    @Override
    public void close() {
        child.close();
    }
}
