package io.headrace.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/** Headrace with a CDC source and one {@code jdbc} target. Each run is timed from the start of the launcher. */
final class HeadraceReplicator implements Replicator {
    private static final String HEAP = "-Xmx256m";
    private static final String CONFIG_FILE = "headrace.yaml";

    private final String name;
    private final SourceHost source;
    private final SqlDatabase copy;
    private final Path folder;
    private @Nullable ServerProcess server;

    HeadraceReplicator(String name, SourceHost source, DatabaseHost target, Path parent) {
        this.name = name;
        this.source = source;
        this.copy = target.database(copy());
        this.folder = parent.resolve("replicator");
    }

    @Override
    public String name(Measure measure) {
        return name;
    }

    @Override
    public String copy() {
        return "headrace_copy";
    }

    @Override
    public double load(Pgbench pgbench) throws IOException {
        Files.writeString(Files.createDirectories(folder).resolve(CONFIG_FILE), """
                sources: {shop: %s}
                flows: {mirror: {from: [shop], targets: [{type: jdbc, url: '%s', drift: true}]}}
                """.formatted(
                        source.sourceConfig(SOURCE), copy.url().replace("'", "''")));
        try (DatabaseWatch watch = new DatabaseWatch(copy, pgbench.accounts())) {
            long started = System.nanoTime();
            ServerProcess writer = start();
            watch.awaitRow(Pgbench.Marker.FILLED.query(), writer);
            for (String table : Pgbench.KEYED_TABLES) {
                watch.awaitPrimaryKey(table, writer);
            }
            return (System.nanoTime() - started) / 1e9;
        }
    }

    /** Waits for one change to pass through first, because a source that is stopped within its full load starts it again. */
    @Override
    public void pause() throws IOException {
        Pgbench.Marker.FOLLOWED.write(source.database(SOURCE));
        try (DatabaseWatch watch = new DatabaseWatch(copy, 1)) {
            watch.awaitRow(Pgbench.Marker.FOLLOWED.query(), requireNonNull(server));
        }
        requireNonNull(server).stop("TERM");
    }

    @Override
    public double catchUp(Pgbench pgbench) throws IOException {
        try (DatabaseWatch watch = new DatabaseWatch(copy, pgbench.changes())) {
            long started = System.nanoTime();
            watch.awaitRow(Pgbench.Marker.BACKLOG_ENDED.query(), start());
            return (System.nanoTime() - started) / 1e9;
        }
    }

    @Override
    public void retire() {
        requireNonNull(server).close();
        IoUtil.delete(folder.toFile(), false);
    }

    private ServerProcess start() throws IOException {
        server = new ServerProcess(
                folder,
                List.of(
                        "env",
                        "JAVA_OPTS=" + HEAP + " " + requireNonNullElse(System.getenv("JAVA_OPTS"), ""),
                        System.getProperty("headrace.launcher"),
                        "run",
                        CONFIG_FILE,
                        "--admin",
                        "0"));
        return server;
    }
}
