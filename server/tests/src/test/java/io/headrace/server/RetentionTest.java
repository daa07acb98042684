package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Output;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest {
    /** The tests' padding would compress to almost nothing, and the journal would never reach its limit. */
    private static final String RETAIN = "journal: {retain: {bytes: 128KiB}, compression: none}";

    private static final String COPY = "flows: {f: {from: s, %s targets: [{type: files, root: out}]}}";
    private static final String PADDING = "x".repeat(8000);

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private int sent;

    @Test
    void keepsTheJournalWithinItsSizeAndSaysWhatIsGone() throws IOException {
        server.start(RETAIN);
        send(100);
        await().until(() -> journal("bytes") <= 128 << 10);

        long first = journal("firstSeq");
        assertThat(first).isBetween(80L, 95L);
        assertThat(ids(server.values("s"))).isEqualTo(range(first, 100));
        assertThat(server.get("/v1/records?from=1").outcome()).isEqualTo("410 RANGE_REMOVED");
        assertThat(server.get("/v1/records?after=" + (first - 2)).outcome()).isEqualTo("410 RANGE_REMOVED");
        assertThat(server.get("/v1/records?after=" + (first - 1)).outcome()).isEqualTo("200");
    }

    @ParameterizedTest(name = "with a damaged checkpoint: {0}")
    @ValueSource(booleans = {false, true})
    void keysProducersAndSequencesOutliveTheirRecords(boolean damaged) throws IOException {
        server.start("journal: {retain: {age: 1s}}").post("s", "1", "Idempotency-Key", "k");
        try (Line line = server.connect("tcp")) {
            line.write("HEADRACE 1 producer=quiet\n2\n").finish();
        }
        await().until(() -> server.values("").isEmpty());
        server.stop();
        if (damaged) {
            Files.writeString(server.data().resolve("checkpoint"), "not a checkpoint");
        }

        server.start();
        assertThat(server.post("s", "1", "Idempotency-Key", "k")
                        .json()
                        .get("first")
                        .asInt())
                .isEqualTo(1);
        try (Line line = server.connect("tcp")) {
            assertThat(line.write("HEADRACE 1 producer=quiet\n3\n").finish()).containsExactly("ready 1", "ok 2 3");
        }
    }

    @Test
    void warnsBeforeItRemovesAnOpenErrorRecordAndThenNamesIt() throws IOException {
        String flow = "flows: {f: {from: bad, targets: [{type: stream, stream: t, requiredFields: /id}]}}";
        server.start(RETAIN, flow).post("bad", "{}");
        server.settle("f");
        long errorSeq = server.records("errors.f").get(0).get("seq").asLong();
        while (journal("bytes") <= 80 << 10) {
            send(1);
        }
        await().until(() -> warning("errors").contains("headrace errors redrive f"));
        assertThat(server.errorCodes("f")).hasSize(1);

        while (journal("firstSeq") <= errorSeq) {
            send(1);
            await().until(() -> journal("bytes") <= 128 << 10);
        }
        assertThat(server.flow("f").get("warning").asText()).contains("removed 1 of its open error records");
        await().until(() -> warning("errors").isEmpty());
        assertThat(server.start(RETAIN, flow).values("events.f"))
                .containsExactly("{\"record-count\":1,\"first-seq\":%1$d,\"last-seq\":%1$d,\"seqs\":[%1$d]}"
                        .formatted(errorSeq));
    }

    @Test
    void waitsForAPausedFlowAcrossARestartAndSaysSo() throws IOException {
        server.start(RETAIN, COPY.formatted("")).control("f/pause");
        send(60);
        server.start(RETAIN, COPY.formatted(""));
        await().until(() -> server.get("/v1/status")
                .json()
                .at("/warnings/retention")
                .asText()
                .contains("flow f"));
        assertThat(journal("firstSeq")).isEqualTo(1);

        server.control("f/resume");
        await().until(() -> journal("bytes") <= 128 << 10);
        server.settle("f");
        assertThat(ids(Output.lines(out()))).isEqualTo(range(1, 60));
        assertThat(server.control("f/rewind?to=1").outcome()).isEqualTo("410 RANGE_REMOVED");

        assertThat(server.control("f/rewind?to=earliest&replace=true").outcome())
                .isEqualTo("200");
        server.settle("f");
        assertThat(ids(Output.lines(out()))).isEqualTo(range(1, 60));
    }

    @Test
    void aFlowOfAQuietStreamDoesNotHoldItUp() throws IOException {
        server.start(RETAIN, COPY.formatted("").replace("from: s", "from: quiet"));
        send(60);
        await().until(() -> journal("bytes") <= 128 << 10);
        assertThat(server.flow("f").toString()).doesNotContain("warning");
    }

    @Test
    void aFlowThatLeftTheConfigHoldsEverythingUntilItIsForgotten() throws IOException {
        server.start(RETAIN, COPY.formatted("")).start(RETAIN);
        send(40);
        await().until(() -> server.metric("headrace_journal_retention_held") == 1);
        assertThat(journal("firstSeq")).isEqualTo(1);
        server.control("f/forget");
        await().until(() -> journal("firstSeq") > 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"30", "256KiB"})
    void maxLagLetsItGoOnAndTheSkippedRangeIsReported(String maxLag) throws IOException {
        String flow = COPY.formatted("maxLag: " + maxLag + ",");
        server.start(RETAIN, flow);
        send(5);
        server.awaitDelivered("f");
        server.control("f/pause");
        send(95);
        server.start(RETAIN, flow);
        await().until(() -> server.metric("headrace_journal_retention_held") == 1);
        long first = journal("firstSeq");
        assertThat(first).isBetween(65L, 85L);

        server.start(flow).control("f/resume");
        server.settle("f");

        JsonNode event = server.records("events.f").get(0);
        assertThat(event.at("/attributes/sdc.event.type").asText()).isEqualTo("records-skipped");
        assertThat(event.at("/value/first-seq").asLong()).isEqualTo(6);
        assertThat(event.at("/value/last-seq").asLong()).isEqualTo(first - 1);
        assertThat(server.flow("f").get("warning").asText()).contains("6 to " + (first - 1));
        // One sequence went to the event of the file that the pause closed.
        assertThat(ids(Output.lines(out())))
                .isEqualTo(Stream.concat(range(1, 5).stream(), range(first - 1, 100).stream())
                        .toList());
    }

    @Test
    void withoutMaxLagAFlowStopsAtRecordsThatSomeoneRemoved() throws IOException {
        server.startHeld("journal: {segmentBytes: 1KiB}", COPY.formatted("")).control("f/rewind?to=earliest");
        send(3);
        server.stop();
        for (Path segment : Project.list(server.data().resolve("journal"))) {
            if (segment.toString().contains("-0000000000000000001-")) {
                Project.delete(segment);
            }
        }

        server.start(COPY.formatted(""));
        assertThat(server.awaitState("f", "stopped")).contains("sequences 1 to 1", "--to 2 --skip");
    }

    @Test
    void theIndexBesideTheFilesShrinksAndARewindStillCutsExactly() throws IOException {
        server.start(
                "journal: {retain: {bytes: 1MiB}, compression: none}",
                "flows: {f: {from: s, targets: [{type: files, root: out, maxRecords: 70000}]}}");
        for (int i = 0; i < 12; i++) {
            server.post("s", "1\n".repeat(100_000));
            server.settle("f");
        }
        assertThat(Files.size(out().resolve(".headrace-f-files.index"))).isLessThan(900_000);

        long last = server.post("s", "2 3").json().get("last").asLong();
        server.settle("f");
        assertThat(server.control("f/rewind?replace=true&to=" + (last - 1000)).outcome())
                .isEqualTo("200");
        server.settle("f");
        assertThat(Output.lines(out()).size()).isEqualTo(1_200_002);
    }

    @Test
    void theLimitOnBytesCountsSegmentsAtTheirCompressedSize() throws IOException {
        server.start("journal: {retain: {bytes: 2MiB}}");
        for (int round = 1; round <= 3; round++) {
            send(150);
            await().until(() -> journal("bytes") < 600 << 10);
        }
        assertThat(ids(server.values("s"))).isEqualTo(range(1, 450));
    }

    private void send(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            assertThat(server.post("s", "[[" + ++sent + ",\"" + PADDING + "\"]]")
                            .status())
                    .isEqualTo(200);
        }
    }

    private String warning(String subject) throws IOException {
        return server.get("/v1/status").json().at("/warnings/" + subject).asText();
    }

    private long journal(String member) throws IOException {
        return server.get("/v1/status").json().get("journal").get(member).asLong();
    }

    private Path out() {
        return server.folder().resolve("out");
    }

    private static List<Long> ids(List<String> values) {
        return values.stream().map(value -> Json.parse(value).get(0).asLong()).toList();
    }

    private static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }
}
