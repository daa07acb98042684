package io.headrace.plugins.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.format.Item;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.Records;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvGuessTest {
    private static final String NAMES = "full name\nSmith; John\nDoe; Jane\nRoe; Rita";
    private static final Charset WINDOWS = Charset.forName("windows-1252");

    @ParameterizedTest
    @ValueSource(
            strings = {
                NAMES,
                "full name\nSmith, John\nDoe, Jane\n",
                "full name\n\nSmith;John\nDoe;Jane\n",
                "full name\nSmith; John\n",
                "product tags\nred;green;blue\nwarm;dry;soft\n",
                "home address\nMain St, Salem\n12 Oak Ave, Troy\n",
                "Ann Lee,,\nBo,Ray,LA\nCy,Fox,NY\n",
                "Values,\nname,city\nAnn,Oslo\n",
                "# of votes\n1;2\n3;4\n",
                "id,name\n\n1,a,x\n2,b,y\n",
                "part,n\nbolt,3\n\nsku,price,stock\na,1,2\nb,3,4\nc,5,6\n"
            })
    void aLineThatCouldBeDataIsNeverTakenForATitle(String csv) {
        assertThatThrownBy(() -> InMemory.read(Format.parse("csv"), csv, Map.of()))
                .hasMessageContaining("Set skipLines");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "full address|Main St,Springfield/Elm St,12",
                "item,,|apple,red,unknown/pear,green,12/fig,blue,3",
                "Ventes de l'été/|Smith;John;Jr/Doe;Jane;Sr"
            })
    void linesThatAreTakenForATitleStayInTheFirstRecord(String title, String table) throws IOException {
        byte[] csv = (title + "/" + table).replace('/', '\n').getBytes(WINDOWS);
        try (Records records = InMemory.open(Format.parse("csv"), csv, Map.of())) {
            Item first = requireNonNull(records.nextGood());

            assertThat(first.own().get("guessedTitle")).isEqualTo(title.replace("/", ""));
            assertThat(first.warning()).contains("Set skipLines");
        }
    }

    @Test
    void eitherSettingThatTheRefusalNamesGivesEveryRow() throws IOException {
        for (Map<String, String> options : List.of(Map.of("skipLines", "0"), Map.of("delimiter", ","))) {
            assertThat(InMemory.read(Format.parse("csv"), NAMES, options))
                    .containsExactly(
                            "{\"full name\":\"Smith; John\"}",
                            "{\"full name\":\"Doe; Jane\"}",
                            "{\"full name\":\"Roe; Rita\"}");
        }
    }

    @Test
    void csvThatIsCalledTsvIsNotReadAsOneColumn() throws IOException {
        assertThatThrownBy(() -> InMemory.read(Format.parse("tsv"), "a;b\n1;2\n", Map.of()))
                .hasMessageContaining("Set delimiter");
        assertThat(InMemory.read(Format.parse("tsv"), "a;b\n1;2\n", Map.of("delimiter", "tab")))
                .containsExactly("{\"a;b\":\"1;2\"}");
        assertThat(InMemory.read(Format.parse("tsv"), NAMES, Map.of())).hasSize(3);
    }

    @Test
    void onlyALoneEndOfFileByteIsNoRow() throws IOException {
        assertThat(InMemory.read(Format.parse("csv"), "a,b\n\032x,1\n\032", Map.of()))
                .containsExactly("{\"a\":\"\\u001ax\",\"b\":\"1\"}");
    }

    @Test
    void aRecordWhoseCharsetWasGuessedSaysSo() throws IOException {
        assertThat(guesses("a,b\n1,x\n2,é\n3,y\n", Map.of())).containsExactly("", "windows-1252", "");
        assertThat(guesses("é,b\n1,x\n", Map.of())).containsExactly("windows-1252");
        assertThat(guesses("a,b\nI,é\n", Map.of("changeHeaders.Q_H_OPERATION", "/a")))
                .containsExactly("windows-1252");
        assertThat(guesses("a,b\n2,é\n", Map.of("charset", "windows-1252"))).containsExactly("");
    }

    @Test
    void aLongCellIsReadInPiecesToTheSameText() throws IOException {
        String csv = "a,b\n1,\"" + "é\"\"x".repeat(50_000) + "\"\n";
        for (Charset charset : List.of(UTF_8, WINDOWS)) {
            try (Records records = InMemory.open(Format.parse("csv"), csv.getBytes(charset), Map.of())) {
                assertThat(requireNonNull(records.nextGood()).value)
                        .hasToString("{\"a\":\"1\",\"b\":\"" + "é\\\"x".repeat(50_000) + "\"}");
            }
        }
    }

    private static List<String> guesses(String csv, Map<String, String> options) throws IOException {
        List<String> found = new ArrayList<>();
        try (Records records = InMemory.open(Format.parse("csv"), csv.getBytes(WINDOWS), options)) {
            for (Item item = records.nextGood(); item != null; item = records.nextGood()) {
                found.add(item.own().toMap().getOrDefault("guessedCharset", ""));
            }
        }
        return found;
    }
}
