package io.headrace.plugins.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Formats;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the {@code directory} source does with a file whose end is missing. */
class CutOffFilesTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    private Path inbox;

    @BeforeEach
    void makeInbox() throws IOException {
        inbox = Files.createDirectory(server.folder().resolve("in"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"avro", "parquet", "xml"})
    void aCutOffFileIsReportedAndKeptAndFinishedOnceItIsWhole(String format) throws IOException {
        byte[] whole = Formats.writeLines(
                format,
                IntStream.range(0, 9000)
                        .mapToObj(n -> "{\"n\":\"record number " + n + "\"}")
                        .collect(Collectors.joining("\n")));
        Path file = Files.write(inbox.resolve("a." + format), Arrays.copyOf(whole, whole.length - 30));
        readOnce("after: delete, recordElement: record");
        assertThat(server.errorCodes("in")).containsExactly(format.toUpperCase(Locale.ROOT) + "_INVALID");
        assertThat(server.values("events.in"))
                .noneMatch(event -> event.contains("filepath") && event.contains("record-count"));

        Files.write(file, whole);
        readOnce("after: delete, recordElement: record");
        assertThat(server.values("in")).hasSize(9000).doesNotHaveDuplicates();
        assertThat(file).doesNotExist();
    }

    private void readOnce(String settings) throws IOException {
        server.startHeld(source(settings));
        assertThat(server.drain()).isTrue();
        server.startHeld(source(settings));
    }

    private static String source(String settings) {
        return "sources: {in: {type: directory, path: in, settle: 300ms, " + settings + "}}";
    }
}
