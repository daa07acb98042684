package io.headrace.plugins.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MultilineTest {
    private static final String TRACE = """
            09:30 ERROR failed
            java.lang.IllegalStateException: no
            \tat a.B.c(B.java:1)

            Caused by: java.io.IOException
            \t... 3 more""";
    private static final String PYTHON = """
            09:31 ERROR failed too
            Traceback (most recent call last):
              File "a.py", line 1, in <module>
            socket.gaierror: no such host""";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @ParameterizedTest
    @CsvSource(delimiter = '→', textBlock = """
            type: tail → preset: stacktrace
            type: tail → start: "[0-9]+:"
            type: directory, settle: 10ms → preset: stacktrace
            """)
    void aStackTraceIsOneRecordWithItsBlankLines(String source, String rule) throws IOException {
        append((TRACE + "\n\n" + PYTHON + "\n09:32 INFO ok\n").replace("\n", "\r\n"));
        assertThat(readOnce(source + ", multiline: {maxWait: 10ms, " + rule + "}"))
                .containsExactly(TRACE, PYTHON, "09:32 INFO ok");
    }

    @Test
    void aRestartInTheMiddleOfAnEventDoesNotSplitIt() throws IOException {
        String patient = "sources: {t: {path: logs, type: tail, multiline: {preset: stacktrace, maxWait: 1h}}}";
        int half = TRACE.indexOf("Caused");
        append("first\n" + TRACE.substring(0, half));
        server.start(patient).awaitValues("t", "{\"text\":\"first\"}");
        server.start(patient);
        append(TRACE.substring(half) + "\nlast\n");
        await().until(() -> server.values("t").size() > 1);
        assertThat(readOnce("type: tail, multiline: {preset: stacktrace, maxWait: 10ms}"))
                .containsExactly("first", TRACE, "last");
    }

    @Test
    void eventsAcrossManyPiecesStayWholeAndAnEndlessOneIsCutBetweenLines() throws IOException {
        List<String> events = IntStream.range(0, 9000).mapToObj(i -> i + TRACE).toList();
        String endless = "start" + ("\n " + "x".repeat(98)).repeat(6000);
        append(String.join("\n", events) + "\n" + endless + "\n");
        List<String> read = readOnce("type: tail, multiline: {preset: stacktrace, maxWait: 10ms, maxBytes: 64KiB}");
        assertThat(read.subList(0, events.size()).equals(events)).isTrue();
        List<String> parts = read.subList(events.size(), read.size());
        assertThat(parts).allMatch(part -> part.length() <= 64 << 10);
        assertThat(String.join("\n", parts).equals(endless)).isTrue();
        assertThat(server.records("t").stream()
                        .filter(record -> record.get("attributes").has("multilineFragment")))
                .hasSize(parts.size() - 1);
    }

    @ParameterizedTest(name = "emptied: {0}")
    @ValueSource(booleans = {false, true})
    void theLastEventIsStoredAlthoughItsFileGoes(boolean isEmptied) throws IOException {
        append("first\nlast\n more\n");
        server.start("sources: {t: {path: logs, type: tail, multiline: {preset: stacktrace, maxWait: 1h}}}")
                .awaitValues("t", "{\"text\":\"first\"}");

        Path log = server.folder().resolve("logs/a");
        if (isEmptied) {
            Files.writeString(log, "");
        } else {
            Files.delete(log);
        }
        server.awaitValues("t", "{\"text\":\"first\"}", "{\"text\":\"last\\n more\"}");
    }

    @Test
    void anEventThatGrowsAfterItsFileWasReadFollowsAgainWhole() throws IOException {
        String source = "type: directory, settle: 10ms, multiline: {preset: stacktrace}";
        append("one\n a\n");
        readOnce(source);
        append(" b\ntwo\n");
        readOnce(source);
        append("three\n");
        assertThat(readOnce(source)).containsExactly("one\n a", "one\n a\n b", "two", "three");
        assertThat(server.errorCodes("t")).containsExactly("LINE_CUT_OFF");
    }

    @Test
    void joiningLinesOfAnotherFormatIsRefused() {
        assertThatThrownBy(() -> readOnce("type: tail, format: json, multiline: {start: x}"))
                .hasMessageContaining("Set format: text");
    }

    private void append(String text) throws IOException {
        Files.writeString(
                Files.createDirectories(server.folder().resolve("logs")).resolve("a"),
                text,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    private List<String> readOnce(String keys) throws IOException {
        String source = "sources: {t: {path: logs, " + keys + "}}";
        assertThat(server.startHeld(source).drain()).isTrue();
        return server.startHeld(source).values("t").stream()
                .map(value -> Json.parse(value).get("text").asText())
                .toList();
    }
}
