package io.headrace.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.engine.io.Disk;
import io.headrace.rig.Formats;
import io.headrace.rig.Output;
import io.headrace.rig.Project;
import io.headrace.storage.Backup;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Data written by each released format version, which every later release must open whole. Never regenerate it. */
class StoredFormatTest {
    private static final Path FIXTURE = Project.ROOT.resolve("app/src/test/fixtures/journal-v1");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void resumesAVersion1FlowThatWasKilledWithAFileOpen() throws IOException {
        Path fixture = FIXTURE.resolveSibling("flows-v1");
        Project.copy(fixture, server.folder());
        Path out = server.folder().resolve("out");
        String flow = Files.readString(fixture.resolve("flows.yaml"));
        server.start(flow).settle("land");
        assertThat(Output.byFile(out)).containsExactly("1", "3 4");
        assertThat(server.flow("land").get("generation").asInt()).isEqualTo(2);
        assertThat(server.values("copy")).containsExactly("1", "3", "4");
        assertThat(server.errorCodes("land")).containsExactly("COMMON_0001");

        server.start(flow.replace("!= 2", "!= 0")).control("land/redrive");
        server.settle("land");
        assertThat(server.values("copy")).containsExactly("1", "3", "4", "2");
        assertThat(server.records("copy").get(0).at("/fieldAttributes/~1/unit").asText())
                .isEqualTo("kg");
        long fourth = server.records("s").get(3).get("seq").asLong();
        server.control("land/rewind?replace=true&to=" + fourth);
        server.settle("land");
        assertThat(Output.lines(out)).containsExactly("1", "3", "4", "2");
    }

    /** The version 2 fixture is the version 1 fixture with its segments rewritten. */
    @ParameterizedTest(name = "{0}, with its checkpoint: {1}, once rewritten: {2}")
    @CsvSource({
        "journal-v1, true, false",
        "journal-v1, false, false",
        "journal-v1, true, true",
        "journal-v2, true, false",
        "journal-v2, false, false"
    })
    void opensAJournal(String fixture, boolean withCheckpoint, boolean awaitsRewrite) throws IOException {
        Project.copy(FIXTURE.resolveSibling(fixture).resolve("data"), server.data());
        if (!withCheckpoint) {
            Files.delete(server.data().resolve("checkpoint"));
        }
        server.start();
        if (awaitsRewrite) {
            await().until(() -> server.metric("headrace_journal_bytes") < 100_000);
        }

        assertThat(server.get("/v1/records?to=8").body()).isEqualTo(Files.readString(FIXTURE.resolve("replay.jsonl")));
        assertThat(server.values("large").equals(List.of("\"" + "x".repeat(1_100_000) + "\"")))
                .isTrue();
        assertThat(server.post("orders", "[{\"id\":1},{\"id\":2}]", "Idempotency-Key", "first")
                        .json()
                        .get("first")
                        .asInt())
                .isEqualTo(1);
        try (Line line = server.connect("tcp")) {
            assertThat(line.write("HEADRACE 1 stream=tills producer=till-7\n{}\n")
                            .finish())
                    .containsExactly("ready 4", "ok 5 10");
        }
    }

    @Test
    void restoresAVersion1BackupWithARangeGivenUpAndOnlyItsSpareCheckpoint() throws IOException {
        Path backup = server.folder().resolve("backup");
        Project.copy(FIXTURE.resolveSibling("backup-v1"), backup);
        Files.delete(backup.resolve("checkpoint"));

        assertThat(Backup.restore(backup, server.data(), new Disk()).damage()).isEmpty();

        assertThat(server.start().values("s")).containsExactly("\"first\"", "\"last\"");
        assertThat(server.post("s", "\"middle\"", "Idempotency-Key", "middle")
                        .json()
                        .get("first")
                        .asInt())
                .isEqualTo(2);
    }

    @Test
    void finishesVersion1SpoolsAndResumesVersion1FileSources() throws IOException {
        Path fixture = FIXTURE.resolveSibling("formats-v1");
        Project.copy(fixture, server.folder());
        Files.writeString(server.folder().resolve("logs/a.log"), "{\"d\":3.5}\n", StandardOpenOption.APPEND);
        server.startHeld(Files.readString(fixture.resolve("flows.yaml")));

        assertThat(server.drain()).isTrue();

        for (String format : List.of("csv", "xml", "sdc", "avro", "parquet")) {
            assertThat(Formats.landed(server.folder().resolve("out").resolve(format), "recordElement", "record"))
                    .as(format)
                    .map(record -> record.replaceAll("[^\\d.]", ""))
                    .containsExactly("1.5", "2.5", "3.5");
        }
    }

    @Test
    void aFlowFindsItsRecordsByAVersion2Checkpoint() throws IOException {
        Path fixture = FIXTURE.resolveSibling("checkpoint-v2");
        Project.copy(fixture, server.folder());
        server.start(Files.readString(fixture.resolve("flows.yaml"))).control("f/resume");

        server.awaitValues("copy", "1", "2");
        assertThat(server.post("s", "2", "Idempotency-Key", "k")
                        .json()
                        .get("first")
                        .asInt())
                .isEqualTo(4);
    }

    /** The fixture has an expired stream, an erased record, and a copy of sequence 3 with its link to that record. */
    @Test
    void opensAVersion2JournalThatHasLostRecordsToRetentionAndAnErase() throws IOException {
        Path fixture = FIXTURE.resolveSibling("removals-v2");
        Project.copy(fixture, server.folder());
        Files.delete(server.data().resolve("checkpoint"));
        Files.delete(server.data().resolve("checkpoint-spare"));
        server.start(Files.readString(fixture.resolve("flows.yaml"))).settle("f");

        assertThat(server.values("users")).containsExactly("1", "3");
        assertThat(server.get("/v1/records/debug?from=4").outcome()).isEqualTo("410 RANGE_REMOVED");
        assertThat(server.post("users", "[1,2,3]", "Idempotency-Key", "k")
                        .json()
                        .get("first")
                        .asInt())
                .isEqualTo(1);
        server.call("admin", "POST", "/v1/erase?yes=true&stream=users&where=record:value('/')%20eq%203", new byte[0]);
        assertThat(server.values("copy")).containsExactly("1");
        assertThat(server.values("events.erase").get(1)).startsWith("{\"erase\":2,");
        assertThat(Backup.take(server.data(), server.folder().resolve("backup"), false, new Disk())
                        .lastSeq())
                .isEqualTo(9);
    }

    /** The fixture's records have expired. Its snapshot has a row, three keys and an open session, and an earlier session is an error record. */
    @Test
    void goesOnFromAVersion1SnapshotOfTheStagesState() throws IOException {
        Path fixture = FIXTURE.resolveSibling("state-v1");
        Project.copy(fixture, server.folder());
        server.start(Files.readString(fixture.resolve("flows.yaml")).replace(", requiredFields: /missing", ""))
                .control("f/redrive");
        String order = "{\"n\":%d,\"user\":\"a@example.org\",\"at\":\"2026-01-02T0%s:00Z\"}";
        server.post("in", order.formatted(3, "0:20") + order.formatted(4, "0:30") + order.formatted(5, "9:00"));

        server.awaitValues(
                "out",
                "{\"windowStart\":\"2026-01-01T00:00:00Z\",\"windowEnd\":\"2026-01-01T01:00:00Z\",\"name\":\"Ada\",\"count\":1,\"sum\":0.5,\"median\":1}",
                "{\"windowStart\":\"2026-01-02T00:00:00Z\",\"windowEnd\":\"2026-01-02T01:30:00Z\",\"name\":\"Ada\",\"count\":3,\"sum\":4.5,\"median\":3}");
        assertThat(server.control("f/rewind?to=earliest&dryRun=true")
                        .json()
                        .get("from")
                        .asInt())
                .isEqualTo(7);
    }

    @Test
    void namesAStreamThatAVersion1TargetWroteWithoutLinks() throws IOException {
        Project.copy(FIXTURE.resolveSibling("flows-v1"), server.folder());
        server.startHeld(Files.readString(server.folder().resolve("flows.yaml")));
        assertThat(server.call("admin", "POST", "/v1/erase?stream=s&where=true", new byte[0])
                        .json()
                        .get("untraced")
                        .toString())
                .isEqualTo("[\"copy\"]");
    }
}
