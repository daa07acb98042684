package io.headrace.plugins.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.engine.io.Documents;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DirectoryTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    private Path inbox;

    @BeforeEach
    void makeInbox() throws IOException {
        inbox = Files.createDirectory(server.folder().resolve("in"));
    }

    @Test
    void givesRecordsTheirAttributesColumnsAndEvents() throws IOException {
        Path file = Files.writeString(inbox.resolve("a.csv"), "id,x\n1,y\nbad\n2,z\n");
        Files.writeString(inbox.resolve("b.csv.part"), "id\n9\n");
        readOnce("fileColumns: true");

        JsonNode second = server.records("in").get(1);
        assertThat(second.get("value"))
                .hasToString("{\"id\":\"2\",\"x\":\"z\",\"hdr__file_name\":\"a.csv\",\"hdr__file_size\":17}");
        assertThat(second.get("attributes"))
                .isEqualTo(Json.parse(Documents.write(Map.of(
                        "file",
                        file,
                        "filename",
                        "a.csv",
                        "baseDir",
                        inbox,
                        "offset",
                        "13",
                        "mtime",
                        "" + Files.getLastModifiedTime(file).toMillis()))));
        JsonNode error = server.records("errors.in").get(0);
        assertThat(error.at("/value/text").asText()).isEqualTo("bad");
        assertThat(error.at("/internal/errorMessage").asText()).contains("a.csv: Line 3");
        assertThat(server.records("events.in"))
                .map(event -> event.at("/attributes/sdc.event.type").asText())
                .containsExactly("new-file", "finished-file", "no-more-data");
        assertThat(server.values("events.in").get(1)).contains("\"record-count\":2,\"error-count\":1");
    }

    @Test
    void tellsATouchedFileFromOneThatGrewAndFromAnotherOfItsName() throws IOException {
        Path file = Files.writeString(inbox.resolve("a.csv"), "id\n1\n");
        readOnce("");
        Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
        readOnce("");
        Files.writeString(file, "2\n", StandardOpenOption.APPEND);
        readOnce("");
        Files.delete(file);
        Files.writeString(file, "id\n7\n8\n9\n");
        readOnce("");

        assertThat(server.values("in"))
                .map(value -> value.replaceAll("\\D", ""))
                .containsExactly("1", "2", "7", "8", "9");
    }

    @Test
    void aFileThatIsStillBeingCopiedWaitsHoweverLongItsWriterPauses() throws IOException {
        server.start(source(""));
        try (OutputStream copy = Files.newOutputStream(inbox.resolve("a.txt"))) {
            copy.write("first\nsec".getBytes(UTF_8));
            await().until(() -> server.get("/v1/status")
                    .json()
                    .at("/sources/in/warning")
                    .asText()
                    .contains("open for writing"));
            assertThat(server.values("in")).isEmpty();
            copy.write("ond".getBytes(UTF_8));
        }
        await().until(() -> server.values("in").equals(List.of("{\"text\":\"first\"}", "{\"text\":\"second\"}")));
    }

    @Test
    void archivesWithoutWritingOverAndReadsANameAgain() throws IOException {
        for (int i = 0; i < 2; i++) {
            Files.createDirectories(inbox.resolve("sub"));
            try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(inbox.resolve("sub/a.json.gz")))) {
                gzip.write("[1,2]".getBytes(UTF_8));
            }
            readOnce("recursive: true, archiveTo: in/done");
        }

        assertThat(server.values("in")).containsExactly("1", "2", "1", "2");
        assertThat(Project.filesBelow(inbox))
                .map(file -> inbox.relativize(file).toString())
                .containsExactly("done/sub/a-2.json.gz", "done/sub/a.json.gz");
    }

    @Test
    void aFileOfAnotherFormatIsNotDeleted() throws IOException {
        Path book = Files.writeString(inbox.resolve("book.xlsx"), "PK and so on");
        readOnce("after: delete");

        assertThat(book).exists();
        assertThat(server.errorCodes("in")).containsExactly("JSON_SYNTAX");
    }

    @Test
    void badJsonAndTextCostOnlyThemselves() throws IOException {
        Files.writeString(
                inbox.resolve("a.json"), "{\"a\":1}\n{\"a\":\n{\"a\":2}\n{\n  \"b\": x,\n  \"c\": [3]\n}\n{\"a\":3}");
        Files.write(inbox.resolve("b.txt"), ("x".repeat(400_000) + "\ncaf\u00E9 open\n").getBytes(ISO_8859_1));
        server.startHeld("limits: {requestBytes: 1KiB}", source(""));
        server.drain();
        server.startHeld(source(""));

        assertThat(server.values("in"))
                .containsExactly("{\"a\":1}", "{\"a\":2}", "{\"a\":3}", "{\"text\":\"café open\"}");
        assertThat(server.errorCodes("in")).containsExactly("JSON_SYNTAX", "JSON_SYNTAX", "RECORD_TOO_LARGE");
    }

    @Test
    void aMissingFolderIsRetriedAndOneThatHoldsTheJournalRefused() throws IOException {
        Files.delete(inbox);
        server.start(source(""));
        await().until(() -> server.get("/v1/status")
                .json()
                .at("/sources/in/reason")
                .asText()
                .contains("does not exist"));
        Files.writeString(Files.createDirectory(inbox).resolve("a.json"), "1");
        await().until(() -> server.values("in").equals(List.of("1")));

        assertThatThrownBy(() -> server.start("sources: {in: {type: directory, path: .}}"))
                .hasMessageContaining("holds the data folder");
    }

    private void readOnce(String settings) throws IOException {
        server.startHeld(source(settings));
        assertThat(server.drain()).isTrue();
        server.startHeld(source(settings));
    }

    private static String source(String settings) {
        return "sources: {in: {type: directory, path: in, settle: 300ms, " + settings + "}}";
    }

    @Test
    void aFileThatArrivesUnderTheNameOfOneJustArchivedIsRead() throws IOException {
        Path file = Files.createDirectory(server.folder().resolve("box")).resolve("a.json");
        Path next = Files.writeString(server.folder().resolve("next.json"), "2");
        Files.writeString(file, "1");
        server.disk.afterRename = freed -> {
            if (freed.equals(file) && Files.exists(next)) {
                assertThat(next.toFile().renameTo(file.toFile())).isTrue();
            }
        };

        server.start("sources: {d: {type: directory, path: box, archiveTo: done, settle: 1ms}}");

        await().untilAsserted(() -> assertThat(server.values("d")).containsExactly("1", "2"));
    }
}
