package io.headrace.plugins.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScriptSourceTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @ParameterizedTest
    @EnumSource
    void aScriptGoesOnFromItsStoredOffset(Dialect dialect) throws IOException {
        start(dialect.file("source") + ", params: {upTo: 2}").awaitValues("s", "{\"n\":1}", "{\"n\":2}");
        start(dialect.file("source") + ", params: {upTo: 3}").awaitValues("s", "{\"n\":1}", "{\"n\":2}", "{\"n\":3}");

        assertThat(server.records("s").get(0).at("/attributes/kind").asText()).isEqualTo("made");
        assertThat(server.records("events.s")).hasSize(3);
        assertThat(server.records("errors.s"))
                .hasSize(3)
                .allSatisfy(error ->
                        assertThat(error.at("/internal/errorCode").asText()).isEqualTo("SCRIPTING_04"));
    }

    @Test
    void aScriptThatFailsOrIsStuckIsReported() throws IOException {
        assertThat(start(Dialect.JAVASCRIPT.script("\n" + Dialect.JAVASCRIPT.failing))
                        .awaitStalled("s"))
                .contains("SCRIPTING_10 - script, line 2:");
        assertThat(start(Dialect.JAVASCRIPT.script("do {} while (true)") + ", timeout: 1s")
                        .awaitStalled("s"))
                .contains("SCRIPT_TIMEOUT", "line 1");
    }

    private LocalServer start(String keys) throws IOException {
        return server.start("sources: {s: {" + keys + "}}");
    }
}
