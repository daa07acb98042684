package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamTargetTest {
    private static final String FLOW =
            "flows: {f: {from: \"%s\", targets: [{type: stream, stream: \"logs.${record:value('/app')}\"%s}]}}";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void anExpressionChoosesEachRecordsStreamWithinThePattern() throws IOException {
        server.start(FLOW.formatted("in", ", pattern: \"logs.?\""))
                .post("in", "{\"app\":\"a\"}{\"app\":\"long\"}{\"app\":\"/\"}{\"app\":\"b\"}{\"app\":\"a\",\"n\":2}");
        server.awaitValues("logs.a", "{\"app\":\"a\"}", "{\"app\":\"a\",\"n\":2}");
        server.awaitValues("logs.b", "{\"app\":\"b\"}");
        assertThat(server.errorCodes("f")).containsExactly("STREAM_NAME_INVALID", "STREAM_NAME_INVALID");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', textBlock = """
            in → '' → say which names it can have
            in → , pattern: "errors.*" → is reserved
            *.web → , pattern: "logs.*" → go round for ever
            l?gs.a → , pattern: "logs.*" → go round for ever
            """)
    void thePatternIsRequiredAndMayNotLeadBack(String from, String pattern, String problem) {
        assertThatThrownBy(() -> server.start(FLOW.formatted(from, pattern))).hasMessageContaining(problem);
    }
}
