package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Duck;
import io.headrace.rig.Output;
import io.headrace.rig.Project;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One server reads a directory into Parquet and a rotating log into JSON, and is killed again and again. */
class SourceKillIT {
    private static final int ROUNDS = Integer.getInteger("headrace.kills", 4);
    private static final int ROWS_PER_FILE = 4000;

    private static final String CONFIG = """
            sources:
              drop: {type: directory, path: inbox, archiveTo: done, settle: 50ms}
              logs: {type: tail, path: logs, pattern: "a.log*"}
            flows:
              tables:
                from: drop
                stages: [{type: convert, fields: {/n: long}}]
                targets: [{type: files, root: tables, format: parquet, maxRecords: 9000}]
              lines: {from: logs, targets: [{type: files, root: lines, maxRecords: 700}]}
            """;

    @RegisterExtension
    final Shell shell = new Shell();

    private final Random random = new Random(5);
    private int rows;
    private int lines;
    private int rotations;

    @Test
    void eachRecordLandsExactlyOnce() throws Exception {
        shell.write("config.yaml", CONFIG);
        Files.createDirectories(shell.path("inbox"));
        shell.write("logs/a.log", "");
        for (int round = 0; round < ROUNDS; round++) {
            drop();
            log();
            Child server = shell.serve("config.yaml");
            for (int steps = random.nextInt(30); steps > 0; steps--) {
                log();
                if (random.nextInt(12) == 0) {
                    drop();
                }
                LockSupport.parkNanos(50_000_000); // Paces the writer until the seeded moment of the kill.
            }
            server.kill();
        }
        shell.headrace("run", "config.yaml", "--once").expect(0);

        assertThat(Duck.query(
                        "SELECT count(*), count(DISTINCT n), max(n) FROM '" + shell.path("tables") + "/*.parquet'"))
                .containsExactly(rows + "|" + rows + "|" + (rows - 1));
        List<String> landed = Output.lines(shell.path("lines"));
        assertThat(landed.size()).isEqualTo(lines);
        assertThat(new HashSet<>(landed)
                        .equals(IntStream.range(0, lines)
                                .mapToObj(n -> "{\"text\":\"line " + n + "\"}")
                                .collect(Collectors.toSet())))
                .isTrue();
        assertThat(rotations).isGreaterThan(ROUNDS);
        assertThat(Project.list(shell.path("inbox"))).isEmpty();
        assertThat(Output.unfinished(shell.path("tables"))).isEmpty();
    }

    /** Every file has one of a few names, so that names are used again. */
    private void drop() throws IOException {
        Path file = shell.path("inbox/" + random.nextInt(4) + ".csv");
        if (!Files.exists(file)) {
            Files.writeString(
                    file,
                    IntStream.range(rows, rows + ROWS_PER_FILE)
                            .mapToObj(n -> n + "," + "x".repeat(60) + "\n")
                            .collect(Collectors.joining("", "n,pad\n", "")));
            rows += ROWS_PER_FILE;
        }
    }

    /** Rotates by each of logrotate's ways: renaming, renaming and compressing, and copying and truncating. */
    private void log() throws IOException {
        Path live = shell.path("logs/a.log");
        for (int left = 1 + random.nextInt(40); left > 0; left--) {
            Files.writeString(live, "line " + lines++ + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        int way = random.nextInt(18);
        if (way > 2) {
            return;
        }
        Path old = shell.path("logs/a.log-" + ++rotations);
        if (way == 0) {
            Files.copy(live, old);
            Files.write(live, new byte[0]);
            return;
        }
        Files.move(live, old);
        if (way == 1) {
            try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(Path.of(old + ".gz")))) {
                Files.copy(old, gzip);
            }
            Files.delete(old);
        }
    }
}
