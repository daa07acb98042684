package io.headrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Client;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RestServiceTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @BeforeEach
    void start() throws IOException {
        server.start("""
                sources:
                  api: {type: rest-service, listen: 0}
                  slow: {type: rest-service, listen: 0, deadline: 100ms}
                flows:
                  f:
                    from: api
                    stages:
                      - {type: filter, keep: "${record:attribute('path') != '/none'}"}
                      - type: expression
                        fields: {/twice: "${record:value('/n') * 2}"}
                        attributes:
                          responseStatusCode: "${record:attribute('query.status')}"
                          responseHeader_X-Name: "${record:value('/name')}"
                    targets: [{type: response}]
                """);
    }

    @Test
    void theFlowMakesTheStatusHeadersAndBody() throws IOException {
        Client.Reply reply = call("POST", "/x?status=201", "{\"n\":2,\"name\":\"a\\r\\nSet-Cookie: b\"}");

        assertThat(reply.status()).isEqualTo(201);
        assertThat(reply.json().get("twice").asInt()).isEqualTo(4);
        assertThat(reply.headers().firstValue("X-Name")).contains("a%0D%0ASet-Cookie: b");
        assertThat(server.values("api")).hasSize(1);
    }

    @Test
    void emptyFilteredAndFailedRequestsAreAnsweredToo() throws IOException {
        assertThat(call("GET", "/x", "").json().get("twice").asInt()).isZero();
        assertThat(server.records("api")
                        .get(0)
                        .at("/attributes/emptyPayloadRecord")
                        .asText())
                .isEqualTo("true");
        assertThat(call("POST", "/none", "1").status()).isEqualTo(204);
        assertThat(call("POST", "/x", "{\"n\":\"a\"}").status()).isEqualTo(500);
        assertThat(call("POST", "/x", "[{\"n\":1},{\"n\":\"a\"}]").status()).isEqualTo(207);
        assertThat(call("POST", "/x", "{").outcome()).isEqualTo("400 JSON_SYNTAX");
    }

    @Test
    void eachSenderGetsItsOwnAnswer() {
        assertThat(IntStream.range(0, 100).parallel().map(n -> {
                    try {
                        return call("PUT", "/x", "{\"n\":" + n + "}")
                                        .json()
                                        .get("twice")
                                        .asInt()
                                - 2 * n;
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }))
                .containsOnly(0);
    }

    @Test
    void pastTheDeadlineItSaysThatTheRequestIsStored() throws IOException {
        assertThat(server.call("slow", "POST", "/", "7".getBytes(UTF_8)).outcome())
                .isEqualTo("504 DEADLINE_PASSED");
        assertThat(server.values("slow")).containsExactly("7");
    }

    private Client.Reply call(String method, String path, String body) throws IOException {
        return server.call("api", method, path, body.getBytes(UTF_8));
    }
}
