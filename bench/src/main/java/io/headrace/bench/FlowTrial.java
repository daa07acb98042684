package io.headrace.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The benchmark's flow, which is paused between rounds. */
public final class FlowTrial {
    public static final int SHARDS = 16;
    public static final int SEQ_DIGITS = 35;
    public static final long POLL_NANOS = MILLISECONDS.toNanos(20);

    /** Reads three fields, sets a field and two attributes, filters, and writes to 16 directories. Every record passes. */
    public static final String CONFIG = """
            flows:
              bench:
                from: ["bench-*"]
                stages:
                  - type: expression
                    fields: {/seq: "${record:attribute('Q_H_CHANGE_SEQ')}"}
                    attributes:
                      targetDirectory: "shard-${record:value('/n') % 16}"
                      sender: "${record:value('/conn')}"
                  - {type: filter, keep: "${record:valueOrDefault('/total', 101) > 100}"}
                targets:
                  - {id: out, type: files, root: out, directoryInHeader: true}
            """;

    public static final Pattern WRITTEN = Pattern.compile("(?m)^headrace_flow_records_total\\S* (\\d+)");
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** What the flow appends to each record: its change sequence. */
    private static final int ADDED_BYTES = ",\"seq\":\"\"".length() + SEQ_DIGITS;

    private final HeadraceSubject server;
    private final Path root;
    private long written;

    FlowTrial(HeadraceSubject server, Path folder) throws IOException {
        this.server = server;
        this.root = folder.resolve("out");
        server.post("/v1/flows/bench/pause");
    }

    /** Checks a record that the flow wrote, without the field that the flow added. Changes {@code bytes}. */
    public static void accept(byte[] bytes, int offset, int length, LossCheck check) {
        int received = Math.max(0, length - ADDED_BYTES);
        if (received > 0) {
            bytes[offset + received - 1] = '}';
        }
        check.accept(bytes, offset, received);
    }

    /** Delivers a round's records once they are all stored, so that the flow is compared with an ingest rate that it did not slow. */
    Run.RunResult deliver(Run.RunResult ingested) throws IOException {
        long started = System.nanoTime();
        resume();
        finish(ingested);
        return new Run.RunResult(ingested.acknowledged(), (System.nanoTime() - started) / 1e9, new Histogram(3));
    }

    public void resume() throws IOException {
        server.post("/v1/flows/bench/resume");
    }

    /** Waits until a round's records are all in finished files. */
    public void finish(Run.RunResult ingested) throws IOException {
        long started = System.nanoTime();
        written += ingested.records();
        while (server.metric(WRITTEN) < written && System.nanoTime() - started < PATIENCE.toNanos()) {
            LockSupport.parkNanos(POLL_NANOS);
        }
        server.post("/v1/flows/bench/pause");
    }

    /** Hands over the records of each directory's finished files, and deletes the files. */
    public void readBack(LossCheck check) throws IOException {
        for (int shard = 0; shard < SHARDS; shard++) {
            check.beginShard(shard, SHARDS);
            try (Stream<Path> found = Files.list(Files.createDirectories(root.resolve("shard-" + shard)))) {
                for (Path path : found.filter(
                                path -> path.getFileName().toString().startsWith("bench-"))
                        .sorted()
                        .toList()) {
                    try (InputStream in = Files.newInputStream(path)) {
                        for (LineInput lines = new LineInput(in); lines.next(); ) {
                            accept(lines.bytes(), lines.start(), lines.length(), check);
                        }
                    }
                    Files.delete(path);
                }
            }
        }
    }
}
