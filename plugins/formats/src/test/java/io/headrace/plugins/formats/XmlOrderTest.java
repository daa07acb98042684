package io.headrace.plugins.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.kit.format.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class XmlOrderTest {
    private static final String DOSE = "<p>Take <b>two</b> tablets, <i>not</i> four.</p>";

    @Test
    void mixedContentKeepsItsFieldsAndGainsItsOrder() throws IOException {
        assertThat(read(DOSE))
                .isEqualTo(
                        "{\"value\":\"Take  tablets,  four.\",\"b\":[{\"value\":\"two\"}],\"i\":[{\"value\":\"not\"}],\"xml|order\":\"5 b 10 i 6\"}");
        assertThat(read("<p>\n <a/>\n <b/>\n <a/>\n</p>")).endsWith("\"xml|order\":\"a b a\"}");
        assertThat(read("<p>\n <a/>\n <a/>\n <b/>\n</p>")).doesNotContain("order");
        assertThat(read("<p>first<a/></p>")).doesNotContain("order");
    }

    @Test
    void anyContentIsWrittenBackInItsOrder() throws IOException {
        Random random = new Random(4);
        for (int i = 0; i < 300; i++) {
            String content = content(random, 3);
            assertThat(written(read("<p>" + content + "</p>"))).isEqualTo(content);
        }
    }

    @Test
    void contentThatAStageHasEditedIsAllStillWritten() throws IOException {
        assertThat(written("{\"value\":\"xxx\",\"b\":[1,2],\"new\":3,\"xml|order\":\"5 b 10 i 6\"}"))
                .isEqualTo("xxx<b>1</b><b>2</b><new>3</new>");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<!DOCTYPE notes>",
                "<?xml version='1.0'?>\n<!-- c -->\n<!DOCTYPE\n notes >\n",
                "<!DOCTYPE notes []>"
            })
    void aBareDocumentTypeIsPassedOver(String prolog) throws IOException {
        assertThat(read(prolog + "<notes>x</notes>")).isEqualTo("{\"value\":\"x\"}");
        assertThatThrownBy(() -> read(prolog + "<notes>&e;</notes>")).hasMessageContaining("not declared");
        assertThatThrownBy(() -> read(prolog + "<notes a='&e;'/>")).hasMessageContaining("not declared");
    }

    @Test
    void aDocumentTypeThatNamesOrDeclaresAnythingIsRefusedUnread(@TempDir Path temp) throws IOException {
        Path outside = Files.writeString(
                temp.resolve("outside.dtd"), "<!not a declaration, so reading it would give another error");
        for (String rest : List.of(
                "SYSTEM '" + outside.toUri() + "'",
                "[<!ENTITY % p SYSTEM '" + outside.toUri() + "'>%p;]",
                "[<!ATTLIST a b CDATA 'c'>" + " ".repeat(20_000) + "]")) {
            assertThatThrownBy(() -> read("<!DOCTYPE a " + rest + "><a/>")).hasMessageContaining("leave only its name");
        }
    }

    private static String content(Random random, int depth) {
        StringBuilder content = new StringBuilder();
        for (int left = random.nextInt(7); left > 0; left--) {
            String name = List.of("a", "b", "value").get(random.nextInt(3));
            content.append(
                    depth > 0 && random.nextBoolean()
                            ? "<" + name + ">" + content(random, depth - 1) + "</" + name + ">"
                            : List.of("x ", "&amp;", "é;", "😀", "&#10;y").get(random.nextInt(5)));
        }
        return content.toString();
    }

    private static String read(String xml) throws IOException {
        return InMemory.read(Format.parse("xml"), xml, Map.of()).get(0);
    }

    private static String written(String json) throws IOException {
        return InMemory.write(Format.parse("xml"), json).replaceFirst("(?s).*<record>(.*)</record>.*", "$1");
    }
}
