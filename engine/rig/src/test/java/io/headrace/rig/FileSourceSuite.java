package io.headrace.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** What a source of another system's files must do besides. */
public abstract class FileSourceSuite extends SourceSuite<Dropped> {
    @Test
    void filesOfAnyNameAndFormatAreReadAndArchived() throws Exception {
        Shelf shelf = origin.shelf;
        put("in/done/a*+%41#?.csv", "old");
        put("in/a*+%41#?.csv", "\uFEFFn;t\r\n1;x\r\n");
        put("in/ab+%41#b.csv.tmp", "n\n0\n");
        put("in/_tmp/c.csv", "n\n0\n");
        put("in/other.txt", "0");
        put("in/x -l  y.csv", "n\n3\n");
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(packed)) {
            gzip.write("n\n2\n".getBytes(UTF_8));
        }
        shelf.put("in/below/b.csv.gz", packed.toByteArray());
        start(", recursive: true, pattern: '*.csv*', archiveTo: in/done, fileColumns: true");

        Subject.eventually(() -> assertThat(shelf.paths())
                .containsExactly(
                        "in/_tmp/c.csv",
                        "in/ab+%41#b.csv.tmp",
                        "in/done/a*+%41#?-2.csv",
                        "in/done/a*+%41#?.csv",
                        "in/done/below/b.csv.gz",
                        "in/done/x -l  y.csv",
                        "in/other.txt"));
        assertThat(server.values("s"))
                .containsExactlyInAnyOrder(
                        "{\"n\":\"3\",\"hdr__file_name\":\"x -l  y.csv\",\"hdr__file_size\":4}",
                        "{\"n\":\"1\",\"t\":\"x\",\"hdr__file_name\":\"a*+%41#?.csv\",\"hdr__file_size\":13}",
                        "{\"n\":\"2\",\"hdr__file_name\":\"b.csv.gz\",\"hdr__file_size\":" + packed.size() + "}");
        assertThat(shelf.get("in/done/below/b.csv.gz")).isEqualTo(packed.toByteArray());
        assertThat(server.values("events.s"))
                .anyMatch(event -> event.matches(".*in/below/b.csv.gz\",\"record-count\":1.*"));
    }

    @Test
    void aFileThatGrowsIsReadOnAndOneThatIsReplacedIsReadAgain() throws Exception {
        put("in/a.ndjson", "1\n");
        start("").awaitValues("s", "1");
        put("in/a.ndjson", "1\n2\n");
        server.awaitValues("s", "1", "2");
        put("in/a.ndjson", "3\n4\n5\n");
        server.awaitValues("s", "1", "2", "3", "4", "5");
    }

    @Test
    void whatIsReadIsDeletedAndWhatCannotBeIsLeft() throws Exception {
        put("in/bad.parquet", "not Parquet");
        start(", after: delete");
        for (String[] sofar : List.of(new String[] {"1"}, new String[] {"1", "1"})) {
            put("in/a.ndjson", "1\n");
            server.awaitValues("s", sofar);
            Subject.eventually(() -> assertThat(origin.shelf.paths()).containsExactly("in/bad.parquet"));
            // Some servers' times cannot tell the next file from this one.
            server.stop();
            start(", after: delete");
        }
        assertThat(server.values("errors.s")).singleElement().asString().contains("in/bad.parquet");
        assertThat(server.data().resolve("downloads")).isEmptyDirectory();
    }

    protected final void put(String path, String text) throws Exception {
        origin.shelf.put(path, text.getBytes(UTF_8));
    }
}
