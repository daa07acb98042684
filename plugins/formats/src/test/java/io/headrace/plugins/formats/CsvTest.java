package io.headrace.plugins.formats;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.writer.CsvWriter;
import io.headrace.engine.io.Documents;
import io.headrace.rig.Formats;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CsvTest {
    private static final String CLEAN = "id,city,note\n1,Malmö,\"a, \"\"b\"\"\"\n2,Nîmes,\n";
    private static final List<String> RECORDS = List.of(
            "{\"id\":\"1\",\"city\":\"Malmö\",\"note\":\"a, \\\"b\\\"\"}",
            "{\"id\":\"2\",\"city\":\"Nîmes\",\"note\":\"\"}");

    static Stream<byte[]> asPeopleSaveIt() {
        String semicolons = "id;city;note\n1;Malmö;\"a, \"\"b\"\"\"\n2;Nîmes;\n";
        return Stream.concat(
                Stream.of(
                                "\uFEFF" + CLEAN,
                                CLEAN.replace("\n", "\r\n"),
                                CLEAN.replace("\n", "\r"),
                                CLEAN.strip(),
                                "id, city, note\n1, Malmö, \"a, \"\"b\"\"\"\n2, Nîmes, \n",
                                "\n" + CLEAN.replace("\n", "\n\n,,\n"),
                                semicolons,
                                semicolons.replace(';', '\t'),
                                semicolons.replace(';', '|'),
                                "sep=;\n" + semicolons,
                                "Sales of 2026\n" + CLEAN,
                                "Sales,,\n,,\n" + CLEAN,
                                "Sales, 2026\n\n" + semicolons,
                                "# made on Friday\n" + CLEAN,
                                CLEAN.replace("\n", ",,\n"),
                                CLEAN.replace("id,city,note", "\"id\", city ,\"note\" "))
                        .map(text -> text.getBytes(UTF_8)),
                Stream.of(
                        CLEAN.getBytes(UTF_16),
                        CLEAN.getBytes(UTF_16LE),
                        CLEAN.getBytes(Charset.forName("windows-1252"))));
    }

    @ParameterizedTest
    @MethodSource("asPeopleSaveIt")
    void readsAFileAsPeopleSaveIt(byte[] saved) throws IOException {
        assertThat(Formats.read("csv", saved)).isEqualTo(RECORDS);
    }

    @Test
    void aBadRowIsNamedAndTheRestAreRead() throws IOException {
        assertThat(Formats.read("csv", "a,b\n1,2,3\n4\n\"x\"y,5\n6,\"7\n8,9\n"))
                .satisfiesExactly(
                        row -> assertThat(row).contains("Line 2: this row has 3 cells"),
                        row -> assertThat(row).contains("Line 3: this row has 1 cell,"),
                        row -> assertThat(row).contains("Line 4: text follows the quote that closes cell 1"),
                        row -> assertThat(row).contains("Line 5: the quote that opens cell 2 is never closed"),
                        row -> assertThat(row).isEqualTo("{\"a\":\"8\",\"b\":\"9\"}"));
    }

    @Test
    void whatIsAmbiguousNamesTheSettingThatDecidesIt() throws IOException {
        assertThatThrownBy(() -> Formats.read("csv", "a,b;c\n1,2;3\n")).hasMessageContaining("Set delimiter");
        assertThat(Formats.read("csv", "a,b;c\n1,2;3\n", "delimiter", ";"))
                .containsExactly("{\"a,b\":\"1,2\",\"c\":\"3\"}");
        assertThatThrownBy(() -> Formats.read("csv", "tags\nx;y\nz;w\n")).hasMessageContaining("skipLines to 1");
        assertThat(Formats.read("csv", "tags\nx;y\nz;w\n", "skipLines", "1"))
                .containsExactly("{\"x\":\"z\",\"y\":\"w\"}");
        assertThatThrownBy(() -> Formats.read("csv", "Who,,What\nid,name,n\n1,x,2\n"))
                .hasMessageContaining("skipLines to 1");
        assertThatThrownBy(() -> Formats.read("csv", "name,,\nAnn,Lee,NY\nBob,Ray,LA\n"))
                .hasMessageContaining("skipLines");
        assertThatThrownBy(() -> Formats.read("csv", "Report,Q3,\nid,name,p\n1,a,2\n"))
                .hasMessageContaining("skipLines to 1");
        assertThatThrownBy(() -> Formats.read("csv", "a,b1,2")).hasMessageContaining("--data-binary");
        assertThat(Formats.read("csv", "name,,\nAnn,Lee,NY\n", "skipLines", "0"))
                .containsExactly("{\"name\":\"Ann\",\"column2\":\"Lee\",\"column3\":\"NY\"}");
        byte[] russian = "a,b\n1,Москва\n".getBytes(Charset.forName("windows-1251"));
        assertThat(Formats.read("csv", russian)).singleElement().asString().contains("Line 2", "Set charset");
        assertThat(Formats.read("csv", russian, "charset", "windows-1251"))
                .containsExactly("{\"a\":\"1\",\"b\":\"Москва\"}");
    }

    @Test
    void namesEveryColumn() throws IOException {
        assertThat(Formats.read("csv", ",a,a\n1,2,3\n"))
                .containsExactly("{\"column1\":\"1\",\"a\":\"2\",\"a_2\":\"3\"}");
        assertThat(Formats.read("csv", "1,2\n", "header", "false"))
                .containsExactly("{\"column1\":\"1\",\"column2\":\"2\"}");
        assertThat(Formats.read("tsv", "5\" disk\t\"x\n", "columns", "k,v"))
                .containsExactly("{\"k\":\"5\\\" disk\",\"v\":\"\\\"x\"}");
    }

    @Test
    void aFilesColumnsAreAllThoseOfItsRecords() throws IOException {
        assertThat(new String(Formats.writeLines("csv", "{\"a\":1,\"b\":\"\"}\n{\"c\":[1,2],\"a\":null}"), UTF_8))
                .isEqualTo("a,b,c\n1,\"\",\n,,\"[1,2]\"\n");
        assertThat(Formats.read("csv", Formats.writeLines("csv", "{\"a\":null,\"b\":null}\n{}")))
                .hasSize(2);
        assertThatThrownBy(() -> Formats.writeLines("csv", "{\"a\":1,\"b\":2}", "columns", "a"))
                .hasMessageContaining("/b has no place");
    }

    @Test
    void keepsFormulasFromRunningOnRequest() throws IOException {
        assertThat(new String(
                        Formats.writeLines(
                                "csv",
                                "{\"=h\":\" =1+1\",\"b\":\"@x\",\"c\":-5,\"d\":\"x;=1\"}",
                                "escapeFormulas",
                                "true"),
                        UTF_8))
                .isEqualTo("\"'=h\",b,c,d\n\"' =1+1\",\"'@x\",-5,\"x;=1\"\n");
    }

    @Test
    void agreesWithFastCsvBothWays() throws IOException {
        Random random = new Random(5);
        List<List<String>> rows = Stream.generate(() -> Stream.generate(() -> "x"
                                + random.ints(random.nextInt(12), 0, 9)
                                        .mapToObj(i -> List.of("a", ",", "\"", "\n", "\r\n", " ", "é", ";", "日")
                                                .get(i))
                                        .collect(Collectors.joining()))
                        .limit(3)
                        .toList())
                .limit(20_000)
                .toList();
        List<String> records = rows.stream()
                .map(row -> Documents.write(Documents.object("a", row.get(0), "b", row.get(1), "c", row.get(2))))
                .toList();
        StringWriter theirs = new StringWriter();
        try (CsvWriter csv = CsvWriter.builder().build(theirs)) {
            csv.writeRecord("a", "b", "c");
            rows.forEach(csv::writeRecord);
        }

        assertThat(Formats.read("csv", theirs.toString())).isEqualTo(records);
        String ours = new String(Formats.writeLines("csv", String.join("\n", records)), UTF_8);
        assertThat(CsvReader.builder().ofCsvRecord(ours).stream()
                        .skip(1)
                        .map(CsvRecord::getFields)
                        .toList())
                .isEqualTo(rows);
    }
}
