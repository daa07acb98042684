package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Duck;
import io.headrace.rig.Formats;
import io.headrace.rig.Output;
import io.headrace.rig.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FormatCommandsIT {
    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void sendTakesEveryFormatWithItsTypesAndAttributes() throws Exception {
        Child server = shell.serve();
        Duck.query("COPY (SELECT TIMESTAMP '2026-12-25 09:30:00.000001' AS t, 1.50::DECIMAL(6,2) AS d) TO '"
                + shell.path("a.parquet") + "'");
        Files.write(shell.path("b.avro"), Formats.writeLines("avro", "{\"n\":1}"));
        Files.write(shell.path("c.csv"), "Title of it\r\na;b\r\né;2\r\n".getBytes(ISO_8859_1));
        shell.write("d.xml", "<l><i>x</i></l>");
        shell.write("bad.csv", "a,b\n1,2\n3\n");
        String send = "headrace send --stream s --url " + server.url("http");

        shell.sh(send + " a.parquet b.avro c.csv d.xml -o recordElement=i; gzip <a.parquet | " + send
                        + " - --format parquet")
                .expect(0);
        assertThat(shell.sh(send + " c.csv bad.csv").expect(1).err()).contains("bad.csv: Line 3", "No record");

        String typed = "{\"t\":\"2026-12-25T09:30:00.000001Z\",\"d\":1.50}";
        assertThat(server.values("s"))
                .containsExactly(typed, "{\"n\":1}", "{\"a\":\"é\",\"b\":\"2\"}", "{\"value\":\"x\"}", typed);
        JsonNode first = server.records("s").get(0);
        assertThat(first.at("/attributes/parquetSchema").asText()).contains("DECIMAL(6,2)");
        assertThat(first.at("/internal/sourceId").asText()).isEqualTo("http::1");
    }

    /** The commands here have a heap of 128 MiB. */
    @Test
    void filesLargerThanTheHeapStreamThrough() throws Exception {
        Files.createDirectories(shell.path("inbox"));
        String rows = "COPY (SELECT i AS n, repeat(md5(i::VARCHAR), 40) AS pad FROM range(120000) r(i)) TO '"
                + shell.path("inbox");
        Duck.query(rows + "/a.csv'");
        shell.write("config.yaml", """
                journal: {retain: {bytes: 64MiB}}
                sources: {in: {type: directory, path: inbox, after: delete, settle: 10ms}}
                flows: {f: {from: in, targets: [{type: files, root: out, format: parquet, compression: none}]}}
                """);
        for (int pass = 0; pass < 2; pass++) { // The second reads what the first wrote.
            assertThat(Files.size(Project.list(shell.path("inbox")).get(0))).isGreaterThan(140 << 20);
            shell.headrace("run", "config.yaml", "--once").expect(0);
            Path landed = Output.files(shell.path("out")).get(0);
            assertThat(Duck.query("SELECT count(DISTINCT n), bool_and(pad = repeat(md5(n), 40)) FROM '" + landed + "'"))
                    .containsExactly("120000|true");
            Files.move(landed, shell.path("inbox").resolve(landed.getFileName()));
        }
    }
}
