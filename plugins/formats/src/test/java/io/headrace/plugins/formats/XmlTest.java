package io.headrace.plugins.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.rig.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class XmlTest {
    @Test
    void onePathReachesTextWhetherOrNotAnElementRepeatsOrHasAttributes() throws IOException {
        assertThat(Formats.read(
                        "xml",
                        "<os><o><i>pen</i><i qty=\"2\">ink</i></o>\n<o><i><![CDATA[c]]>&#97;p</i></o></os>",
                        "recordElement",
                        "o"))
                .containsExactly(
                        "{\"i\":[{\"value\":\"pen\"},{\"attr|qty\":\"2\",\"value\":\"ink\"}]}",
                        "{\"i\":[{\"value\":\"cap\"}]}");
    }

    @Test
    void givesXPathsAndNamespacesOnRequest() throws IOException {
        byte[] xml = "<r xmlns='urn:a' xmlns:p='urn:b'><o id='1'><p:i>x</p:i><p:i>y</p:i></o></r>".getBytes(UTF_8);
        FlowRecord record = Formats.records("xml", xml, "recordElement", "/r/o", "xpaths", "true")
                .get(0);

        assertThat(record.ownHeaders().toMap())
                .containsEntry("xmlns:ns1", "urn:a")
                .containsEntry("xmlns:p", "urn:b");
        assertThat(record.fields().attribute(FieldPath.parse("/'p:i'[1]/value"), "xpath"))
                .isEqualTo("/ns1:r/ns1:o/p:i[2]");
        assertThat(record.fields().attribute(FieldPath.parse("/'attr|id'"), "xpath"))
                .isEqualTo("/ns1:r/ns1:o/@id");
        assertThat(Formats.read("xml", Formats.write("xml", List.of(record)), "recordElement", "record"))
                .containsExactly(record.fields().json().toString());
    }

    @Test
    void readsAnyDeclaredEncoding() throws IOException {
        for (String charset : List.of("UTF-8", "UTF-16", "windows-1252")) {
            assertThat(Formats.read(
                            "xml", ("<?xml version='1.0' encoding='" + charset + "'?>\r\n<a>é€</a>").getBytes(charset)))
                    .containsExactly("{\"value\":\"é€\"}");
        }
    }

    @Test
    void refusesADocumentTypeAndSaysWhatElseIsWrong(@TempDir Path temp) throws IOException {
        Path outside = Files.writeString(temp.resolve("outside"), "private");
        assertThatThrownBy(() ->
                        Formats.read("xml", "<!DOCTYPE a [<!ENTITY e SYSTEM '" + outside.toUri() + "'>]><a>&e;</a>"))
                .hasMessageContaining("DOCTYPE")
                .hasMessageNotContaining("private");
        assertThatThrownBy(() -> Formats.read("xml", "<a>\n<b></a>")).hasMessageStartingWith("Line 2, column");
        assertThatThrownBy(() -> Formats.read("xml", "<a><b/></a>", "recordElement", "c"))
                .hasMessageContaining("one of a, b");
    }

    @Test
    void writesAnyKeyAndTextAsText() throws IOException {
        assertThat(new String(
                                Formats.writeLines(
                                        "xml",
                                        "{\"unit price\":1,\"x:y\":\"</a>&\\n\",\"l\":[1,{\"attr|k\":\"\\\"\"}],\"n\":null}"),
                                UTF_8)
                        .lines())
                .contains(
                        "<record><unit_x0020_price>1</unit_x0020_price><x_x003A_y>&lt;/a&gt;&amp;&#10;</x_x003A_y><l>1</l><l k=\"&#34;\"></l></record>");
        assertThatThrownBy(() -> Formats.writeLines("xml", "{\"a\":\"\\u0001\"}"))
                .hasMessageContaining("/a holds a control character");
    }
}
