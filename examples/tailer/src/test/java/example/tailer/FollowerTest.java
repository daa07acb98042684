package example.tailer;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows data folders that a real server writes. */
class FollowerTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** A commit with two of these spans blocks. */
    private static final String LARGE = "\"" + "x".repeat(700_000) + "\"";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private final List<String> lines = new ArrayList<>();

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void theProgramNeedsNoneOfHeadracesJars() throws Exception {
        server.start().post("orders", "{\"id\":1}");
        restartAndRewrite();
        server.post("notes", "café", "Content-Type", "text/plain");
        server.post("orders", "{\"id\":\n2}");
        server.stop();
        Process program = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "@../../bin/jvm.options",
                        "-cp",
                        "target/classes:target/lib/*",
                        Main.class.getName(),
                        server.data().toString())
                .redirectError(server.folder().resolve("errors.txt").toFile())
                .start();
        try {
            assertThat(program.inputReader(UTF_8).lines().limit(3))
                    .containsExactly("1 orders {\"id\":1}", "2 notes café", "3 orders {\"id\": 2}");
        } finally {
            program.destroyForcibly().waitFor();
        }
        assertThat(Path.of("target/lib")).isDirectoryNotContaining("glob:**/headrace-*");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "none"})
    void readsTheSameBeforeAndAfterARewriteAndChangesNothing(String compression) throws Exception {
        String config = "journal: {compression: " + compression + "}";
        server.start(config).post("a", "1 22", "Idempotency-Key", "k");
        server.post("b", LARGE + LARGE);
        server.post("a", "333");
        server.stop();
        List<String> expected = List.of("1 a 1", "2 a 22", "3 b " + LARGE, "4 b " + LARGE, "5 a 333");
        assertThat(readFrom(1)).isEqualTo(expected);
        assertThat(readFrom(4)).isEqualTo(expected.subList(3, 5));

        restartAndRewrite(config);
        server.stop();
        List<Path> files = filesBelow(server.data());

        assertThat(readFrom(1)).isEqualTo(expected);
        assertThat(readFrom(4)).isEqualTo(expected.subList(3, 5));
        assertThat(filesBelow(server.data())).isEqualTo(files);
    }

    @Test
    void followsARunningServerThroughRollsAndRewrites() throws Exception {
        server.start("journal: {segmentBytes: 4KiB}");
        try (Follower follower = new Follower(data(), 1)) {
            for (int i = 1; i <= 400; i++) {
                server.post("a", "" + i);
                poll(follower);
            }
            await().atMost(PATIENCE).until(() -> data().segments().get(0).edition() > 0);
            server.stop();
            poll(follower);
        }

        assertThat(lines)
                .isEqualTo(IntStream.rangeClosed(1, 400)
                        .mapToObj(i -> i + " a " + i)
                        .toList());
    }

    /** The large commit ends an excerpt, so the tailer sees it while its sync is held up. */
    @Test
    void holdsBackARecordUntilItIsSynced() throws Exception {
        server.start().post("a", "1");
        server.disk.stall();
        FutureTask<?> posting = new FutureTask<>(() -> server.post("b", LARGE + LARGE + LARGE));
        new Thread(posting).start();
        server.disk.awaitStalled();
        try (Follower follower = new Follower(data(), 1)) {
            assertThat(poll(follower)).containsExactly("1 a 1");

            server.disk.release();
            posting.get();
            server.stop();
            assertThat(poll(follower)).hasSize(4);
        }
    }

    @Test
    void stopsAtAMarkInsideARewrittenBlock() throws Exception {
        server.start().post("a", "1");
        server.post("a", "2");
        restartAndRewrite();
        server.stop();
        try (Follower follower = new Follower(data(), 1)) {
            writeMark(2, 1);
            assertThat(poll(follower)).containsExactly("1 a 1");
            writeMark(2, 2);
            assertThat(poll(follower)).containsExactly("1 a 1", "2 a 2");
        }
    }

    /** A copy of a running server's folder is what a crash leaves: its last excerpt is never ended. */
    @Test
    void getsTheLastRecordsBeforeACrashFromTheRewrittenSegment() throws Exception {
        server.start().post("a", LARGE + LARGE);
        server.post("a", "3");
        Path crashed = server.folder().resolve("crashed");
        for (Path file : filesBelow(server.data())) {
            Files.copy(file, crashed.resolve(server.data().relativize(file)));
        }
        server.stop();
        Files.move(server.data(), server.folder().resolve("stopped"));
        Files.move(crashed, server.data());
        try (Follower follower = new Follower(data(), 1)) {
            poll(follower);
            server.start().post("a", "4");
            poll(follower);
            restartAndRewrite();

            assertThat(poll(follower)).containsExactly("1 a " + LARGE, "2 a " + LARGE, "3 a 3", "4 a 4");
        }
    }

    @Test
    void refusesToSkipASegmentThatIsGone() throws Exception {
        server.start().post("a", "1 2");
        server.start().post("a", "3");
        server.stop();
        Files.move(data().segments().get(0).folder(), server.folder().resolve("removed"));

        assertThatIOException().isThrownBy(() -> readFrom(1)).withMessageContaining("removed sequences 1 to 2");
        assertThat(readFrom(data().oldestSeq())).containsExactly("3 a 3");
    }

    @Test
    void refusesToSkipADamagedBlock() throws Exception {
        server.start().post("a", "\"sound\"");
        server.post("a", "2");
        server.stop();
        Path file = data().segments().get(0).folder().resolve("19700101F.cq4");
        Files.writeString(file, Files.readString(file, ISO_8859_1).replace("sound", "wrong"), ISO_8859_1);

        assertThatIOException().isThrownBy(() -> readFrom(1)).withMessageContaining("Sequences 1 to 1 cannot be read");
        assertThat(readFrom(2)).containsExactly("2 a 2");
    }

    private DataFolder data() throws IOException {
        return DataFolder.at(server.data());
    }

    private List<String> readFrom(long firstSeq) throws IOException {
        lines.clear();
        try (Follower follower = new Follower(data(), firstSeq)) {
            return poll(follower);
        }
    }

    /** Returns every line so far. */
    private List<String> poll(Follower follower) throws IOException {
        follower.poll(record -> lines.add(record.seq() + " " + record.stream() + " " + record.body()));
        return lines;
    }

    private void restartAndRewrite(String... config) throws IOException {
        server.start(config);
        List<DataFolder.Segment> segments = data().segments();
        await().atMost(PATIENCE)
                .until(() -> segments.stream().limit(segments.size() - 1).allMatch(closed -> closed.edition() > 0));
    }

    private void writeMark(long seq, long secondCopy) throws IOException {
        ByteBuffer mark = ByteBuffer.allocate(24).order(LITTLE_ENDIAN);
        Files.write(
                server.data().resolve("durable"),
                mark.putLong(8, seq).putLong(16, ~secondCopy).array());
    }

    private static List<Path> filesBelow(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.sorted().toList();
        }
    }
}
