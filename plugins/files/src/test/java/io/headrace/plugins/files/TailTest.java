package io.headrace.plugins.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each step happens while the source is stopped, which leaves it the least to go by. */
class TailTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    private Path logs;
    private String settings = "pattern: \"a.log*\"";

    @BeforeEach
    void makeFolder() throws IOException {
        logs = Files.createDirectory(server.folder().resolve("logs"));
    }

    @Test
    void takesOnlyWholeLinesWithTheirAttributes() throws IOException {
        settings += ", tag: web";
        append("a.log", "one\r\ntw");
        assertThat(readOnce()).containsExactly("one");
        append("a.log", "o\n");
        assertThat(readOnce()).containsExactly("one", "two");

        assertThat(server.records("t").get(1).get("attributes").toString())
                .contains("\"filename\":\"a.log\"", "\"offset\":\"5\"", "\"tag\":\"web\"", "\"mtime\"");
        assertThat(server.values("events.t"))
                .singleElement()
                .asString()
                .contains("\"event\":\"START\"", logs + "/a.log");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.log*", "a.log"})
    void followsARenameAndTakesTheLastLineOfWhatWasLeft(String pattern) throws IOException {
        settings = "pattern: \"" + pattern + "\"";
        append("a.log", "1\n");
        readOnce();
        append("a.log", "2\n3");
        Files.move(logs.resolve("a.log"), logs.resolve("a.log.1"));
        append("a.log", "4\n");

        assertThat(readOnce()).containsExactly("1", "2", "3", "4");
        assertThat(server.values("events.t"))
                .filteredOn(event -> event.contains("END"))
                .hasSize(1);
    }

    @Test
    void startsAtTheEndOnlyTheFirstTimeAndFollowsSubfolders() throws IOException {
        settings += ", start: latest, recursive: true";
        Files.createDirectory(logs.resolve("web"));
        append("web/a.log", "old\nhal");
        assertThat(readOnce()).isEmpty();
        append("web/a.log", "f\n");
        append("a.log", "new file\n");
        assertThat(readOnce()).containsExactlyInAnyOrder("half", "new file");
    }

    @Test
    void followsALogIntoItsCompressedCopy() throws IOException {
        append("a.log", "1\n");
        readOnce();
        append("a.log", "2\n");
        rotateTo("a.log.1.gz");
        append("a.log", "3\n");

        assertThat(readOnce()).containsExactly("1", "2", "3");
    }

    @ParameterizedTest(name = "read past the copy: {0}")
    @ValueSource(booleans = {false, true})
    void followsACopyAndTruncation(boolean readPastTheCopy) throws IOException {
        append("a.log", "1\n");
        readOnce();
        append("a.log", "2\n");
        Path copy = Files.copy(logs.resolve("a.log"), server.folder().resolve("copy"));
        if (readPastTheCopy) {
            append("a.log", "late\n");
            readOnce();
        }
        Files.move(copy, logs.resolve("a.log.1"));
        Files.writeString(logs.resolve("a.log"), "a longer new line\n");

        assertThat(readOnce()).filteredOn(line -> !line.equals("late")).containsExactly("1", "2", "a longer new line");
    }

    @Test
    void countsATruncationWhileItRuns() throws IOException {
        append("a.log", "x".repeat(99) + "\n");
        server.start(source());
        await().until(() -> server.values("t").size() == 1);
        Files.writeString(logs.resolve("a.log"), "new\n");
        await().until(() -> server.values("t").size() == 2);

        assertThat(server.metric("headrace_source_truncations_total{source=\"t\"}"))
                .isEqualTo(1);
        assertThat(readOnce()).endsWith("new").hasSize(2);
    }

    @Test
    void twoLogsThatBeginAlikeAreBothRead() throws IOException {
        settings = "pattern: \"*.log\"";
        append("a.log", "start\n");
        readOnce();
        append("b.log", "start\nb\n");

        assertThat(readOnce()).containsExactly("start", "start", "b");
    }

    @ParameterizedTest
    @CsvSource({
        "mon.log, tue.log, ''",
        "mon.log, tue.log, more",
        "job-20261228.log, job-20261229.log, ''",
        "job.log.1, job.log, ''"
    })
    void aNewLogWithTheLinesOfADeletedOneIsRead(String first, String second, String more) throws IOException {
        settings = "pattern: \"*.log*\"";
        append(first, "backup ok\n");
        readOnce();
        Files.delete(logs.resolve(first));
        append(second, "backup ok\n" + (more.isEmpty() ? "" : more + "\n"));

        assertThat(readOnce()).startsWith("backup ok", "backup ok").hasSize(more.isEmpty() ? 2 : 3);
    }

    @Test
    void aLogThatIsRenamedAtWillIsNotReadAgain() throws IOException {
        settings = "pattern: \"*.log\"";
        append("mon.log", "backup ok\n");
        readOnce();
        Files.move(logs.resolve("mon.log"), logs.resolve("kept.log"));

        assertThat(readOnce()).containsExactly("backup ok");
    }

    @ParameterizedTest
    @CsvSource({
        "a.log*, a.log.3.gz, a.log.2.gz, a.log.1",
        "a.log, a.log.3.gz, a.log.2.gz, a.log.1",
        "a.log, a.log-20261226, a.log-20261227, a.log-20261228",
        "a*, a-1.log.gz, a-2.log.gz, a-3.log"
    })
    void catchesUpOverSeveralRotationsInOrder(String pattern, String oldest, String middle, String newest)
            throws IOException {
        settings = "pattern: \"" + pattern + "\"";
        append("a.log", "1\n");
        readOnce();
        append("a.log", "2\n");
        rotateTo(oldest);
        append("a.log", "3\n4");
        rotateTo(middle);
        append("a.log", "5\n");
        rotateTo(newest);
        append("a.log", "6\n");

        assertThat(readOnce()).containsExactly("1", "2", "3", "4", "5", "6");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.log", "a.log*"})
    void aRotationInACompressionThatIsNotReadGivesAWarningAndNoRecord(String pattern) throws IOException {
        settings = "pattern: \"" + pattern + "\"";
        append("a.log", "1\n");
        readOnce();
        Files.write(logs.resolve("a.log.1.xz"), HexFormat.of().parseHex("fd377a585a000004e6d6b4460a0a"));
        Files.delete(logs.resolve("a.log"));
        append("a.log", "2\n");

        server.start(source());
        await().until(() -> server.get("/v1/status")
                .json()
                .at("/sources/t/warning")
                .asText()
                .contains("a.log.1.xz: It is compressed with xz"));
        assertThat(readOnce()).containsExactly("1", "2");
    }

    @Test
    void aTableKeepsItsHeaderAndItsLineNumbers() throws IOException {
        settings += ", format: csv";
        append("a.log", "text;n\nx;1\n\"y\n");
        assertThat(readOnce()).containsExactly("x");
        append("a.log", "z\";2\nbad\nw;3\n");

        assertThat(readOnce()).containsExactly("x", "y\nz", "w");
        assertThat(server.records("errors.t")
                        .get(0)
                        .at("/internal/errorMessage")
                        .asText())
                .contains("a.log: Line 5");
    }

    @Test
    void anOversizedLineIsOneErrorAndNoFragment() throws IOException {
        append("a.log", "x".repeat(900_000) + "\nok\n");
        server.startHeld("limits: {requestBytes: 64}", source());
        server.drain();

        assertThat(readOnce()).containsExactly("ok");
        assertThat(server.errorCodes("t")).containsExactly("RECORD_TOO_LARGE");
    }

    private void rotateTo(String name) throws IOException {
        if (!name.endsWith(".gz")) {
            Files.move(logs.resolve("a.log"), logs.resolve(name));
            return;
        }
        try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(logs.resolve(name)))) {
            Files.copy(logs.resolve("a.log"), gzip);
        }
        Files.delete(logs.resolve("a.log"));
    }

    private void append(String name, String text) throws IOException {
        Files.writeString(logs.resolve(name), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private List<String> readOnce() throws IOException {
        server.startHeld(source());
        assertThat(server.drain()).isTrue();
        return server.startHeld(source()).values("t").stream()
                .map(value -> Json.parse(value).get("text").asText())
                .toList();
    }

    private String source() {
        return "sources: {t: {type: tail, path: logs, " + settings + "}}";
    }
}
