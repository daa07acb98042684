package io.headrace.plugins.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Output;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilesTargetTest {
    private static final String PLACE =
            "{type: expression, attributes: {targetDirectory: \"${record:value('/d')}\", cut: \"${record:value('/roll')}\"}}";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void namesFilesSoThatTheySortAndAnnouncesEach() throws IOException {
        land("{type: split}", "maxRecords: 2", "[1,2,3,4,5] [6]");

        assertThat(Output.byFile(out())).containsExactly("1 2", "3 4", "5 6");
        assertThat(Output.files(out()))
                .extracting(file -> file.getFileName().toString().replace("000000000000000000", ""))
                .containsExactly(
                        "f-out-000001-1-1.json", "f-out-000001-1-1_0000001.json", "f-out-000001-1-2_0000002.json");
        JsonNode event = server.records("events.f").get(0);
        assertThat(event.at("/value/filepath").asText())
                .isEqualTo(Output.files(out()).get(0).toString());
        assertThat(event.at("/value/length").asInt()).isEqualTo(4);
        assertThat(event.at("/internal/stagesPath").asText()).isEqualTo("out");
        assertThat(event.get("attributes").toString())
                .matches(
                        "\\{\"sdc.event.type\":\"file-closed\",\"sdc.event.version\":\"1\",\"sdc.event.creation_timestamp\":\"\\d{13}\"}");
        assertThat(server.records("events.f")).hasSize(3);
    }

    @Test
    void aRollAttributeRollsItsOwnDirectoryBeforeItsRecordWhateverItsValue() throws IOException {
        land(
                PLACE + ", {id: n, type: expression, fields: {/: \"${record:value('/n')}\"}}",
                "directoryInHeader: true, rollAttribute: cut",
                """
                {"n":1,"d":"a","roll":true} {"n":2,"d":"b"} {"n":3,"d":"./a/"} {"n":4,"d":"a","roll":false} {"n":5,"d":"b"} {"n":6,"d":"a","roll":""}""");
        assertThat(Output.byFile(out())).containsExactly("1 3", "4", "6", "2 5");
    }

    @Test
    void anUntrustedHeaderCannotRollOrSteer() throws IOException {
        server.start(flow("", "rollAttribute: cut")).post("s", "1 2", "cut", "yes", "targetDirectory", "x");
        server.settle("f");
        assertThat(Output.byFile(out())).containsExactly("1 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxAge: 300ms", "maxIdle: 300ms", "maxBytes: 4"})
    void finishesAFileByItself(String limit) throws IOException {
        server.start(flow("", limit)).post("s", "1 2");
        await().until(() -> Output.byFile(out()).equals(List.of("1 2")));
    }

    @Test
    void pastTheCapOnOpenFilesTheOldestIsFinished() throws IOException {
        land("", "directory: \"${record:value('/')}\", maxOpenFiles: 2", "1 2 1 3 1");
        assertThat(Output.byFile(out())).containsExactly("1 1", "1", "2", "3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd"})
    void compressesInPiecesThatReadAsOne(String codec) throws IOException {
        List<String> records =
                IntStream.range(0, 100_000).mapToObj(i -> "{\"n\":" + i + "}").toList();
        land("", "compression: " + codec, String.join("\n", records));
        assertThat(Output.files(out()))
                .singleElement()
                .satisfies(file -> assertThat(Files.size(file)).isLessThan(400_000));
        assertThat(Output.lines(out()).equals(records)).isTrue();
    }

    @Test
    void writesTextButNeverAsTwoLines() throws IOException {
        server.start(flow("", "format: text")).post("s?format=text", "caf\u00e9 \"open\"");
        server.post("s", "{\"text\":\"a\\nb\"} {\"other\":1}");
        server.settle("f");
        assertThat(Output.lines(out())).containsExactly("caf\u00e9 \"open\"");
        assertThat(server.errorCodes("f")).containsExactly("TEXT_HAS_LINE_BREAK", "TEXT_MISSING");
    }

    @Test
    void aDirectoryThatLeavesTheRootOrCannotBeMadeIsAnErrorRecord() throws IOException {
        Path outside = Files.createDirectory(server.folder().resolve("outside"));
        Files.createDirectories(out().resolve("real"));
        Files.createSymbolicLink(out().resolve("away"), outside);
        Files.createSymbolicLink(out().resolve("near"), Path.of("real"));
        Files.createSymbolicLink(out().resolve("dangling"), outside.resolve("new"));
        Files.createFile(out().resolve("_file"));
        List<String> leaving = List.of("../outside", "a/../../x", outside.toString(), out() + "2", "away/x");
        List<String> invalid =
                List.of("dangling", "_file/x", "x".repeat(256), "a\\u0000b", "a\\nb", ".headrace-f-out.manifest.tmp");
        List<String> fine = List.of("near", out() + "/whole", "a/../b", "${x} $(y)", "");
        land(
                PLACE,
                "directoryInHeader: true",
                Stream.of(leaving, invalid, fine)
                                .flatMap(List::stream)
                                .map(each -> "{\"d\":\"" + each + "\"}")
                                .collect(Collectors.joining())
                        + "{}");

        assertThat(String.join(" ", server.errorCodes("f")))
                .isEqualTo("DIRECTORY_OUTSIDE_ROOT ".repeat(5) + "DIRECTORY_INVALID ".repeat(6) + "HADOOPFS_50");
        assertThat(Output.byDirectory(out())).containsOnlyKeys("real", "whole", "b", "${x} $(y)", "");
        assertThat(outside).isEmptyDirectory();
    }

    @Test
    void laysRecordsOutByTheirTimeBasisAndTellsLateOnes() throws IOException {
        String basis =
                "timeBasis: \"${record:value('/') == null ? null : time:millisecondsToDateTime(record:value('/'))}\", ";
        long old = Instant.parse("2020-03-09T14:20:00Z").toEpochMilli();
        server.start(
                        "flows: {f: {from: s, targets: [",
                        "{id: wide, type: files, root: out/wide, " + basis
                                + "directory: \"${YYYY()}-${MM()}-${DD()}/${hh()}${every(15, mm())}\", timeZone: Asia/Tokyo, lateLimit: 5000w, onError: discard},",
                        "{id: aside, type: files, root: out/aside, " + basis
                                + "late: file, lateDirectory: late, onError: discard},",
                        "{id: strict, type: files, root: out/strict, " + basis + "directory: \"${YYYY()}\"}]}}")
                .post("s", old + " null");
        server.settle("f");

        assertThat(Output.byDirectory(out())).containsOnlyKeys("wide/2020-03-09/2315", "aside/late");
        assertThat(server.errorCodes("f")).containsExactly("HADOOPFS_12", "HADOOPFS_47");
    }

    @Test
    void aRemovedOpenFileIsReportedAndTheNextRecordLandsInAVisibleOne() throws IOException {
        server.start(flow("", "")).post("s", "1");
        server.awaitDelivered("f");
        Files.delete(Output.unfinished(out()).get(0));
        server.post("s", "2");
        server.settle("f");

        assertThat(Output.lines(out())).containsExactly("2");
        assertThat(server.flow("f").get("warning").asText()).contains("was removed", "from sequence 1 to 1");
        assertThat(server.records("events.f"))
                .extracting(event -> event.at("/attributes/sdc.event.type").asText())
                .containsExactly("file-lost", "file-closed");
    }

    private void land(String stages, String settings, String body) throws IOException {
        assertThat(server.start(flow(stages, settings)).post("s", body).outcome())
                .isEqualTo("200");
        server.settle("f");
    }

    private static String flow(String stages, String settings) {
        return "flows: {f: {from: s, stages: [" + stages + "], targets: [{id: out, type: files, root: out, " + settings
                + "}]}}";
    }

    private Path out() {
        return server.folder().resolve("out");
    }
}
