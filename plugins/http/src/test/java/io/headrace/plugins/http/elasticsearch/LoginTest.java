package io.headrace.plugins.http.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Subject;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The tests' OpenSearch checks no logins, so these go to the Elasticsearch routes of a second Headrace, which does. */
class LoginTest {
    private static final String SECRET = "sixteen-characters";

    @RegisterExtension
    final LocalServer receiver = new LocalServer();

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aWrongLoginStallsTheFlowAndEachRightOneDelivers() throws IOException {
        receiver.start("tokens: {all: {secret: " + SECRET + ", scopes: [write, admin]}}");
        receiver.token = SECRET;

        start("user: app, password: " + Subject.WRONG_SECRET).post("in", "{\"n\":1}");
        assertThat(server.awaitState("f", "retrying"))
                .contains("401. Check the credentials.")
                .doesNotContain(Subject.WRONG_SECRET);
        start("user: app, password: " + SECRET).awaitDelivered("f");
        start("apiKey: 'id:" + SECRET + "'").post("in", "{\"n\":2}");
        server.awaitDelivered("f");
        start("apiKey: aWQ6c2l4dGVlbi1jaGFyYWN0ZXJz").post("in", "{\"n\":3}");
        server.awaitDelivered("f");

        assertThat(Subject.numbers(receiver.values("in"))).containsExactly(1, 2, 3);
        assertThat(server.errorCodes("f")).isEmpty();
    }

    private LocalServer start(String login) throws IOException {
        return server.start("flows: {f: {from: in, targets: [{type: elasticsearch, url: '" + receiver.url("http")
                + "', " + login + "}]}}");
    }
}
