package io.headrace.plugins.scripting;

import static io.headrace.rig.Web.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Project;
import io.headrace.rig.Web;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What HTTP clients and scripts store at version 1, which every later release must open whole. Never regenerate it. */
class StoredCallersTest {
    private static final Path FIXTURE = Project.ROOT.resolve("plugins/scripting/src/test/fixtures/callers-v1");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @RegisterExtension
    final Web web = new Web();

    @Test
    void eachGoesOnFromWhereItWas() throws IOException {
        Project.copy(FIXTURE, server.folder());
        web.handler = request -> request.target().equals("/feed")
                ? json(
                        200,
                        "e1".equals(request.headers().getFirst("Last-Event-ID")) ? "id: e2\ndata: 2\n\n" : "",
                        "Content-Type",
                        "text/event-stream")
                : json(200, request.target().endsWith("=1") ? "[1,2,3]" : "[]");
        Files.writeString(
                server.config(),
                "runtime: {WEB: 'http://" + web.host() + "'}\n"
                        + Files.readString(FIXTURE.resolve("flows.yaml"))
                                .replace("stream: told", "id: new, stream: again"));
        assertThat(server.drain()).isTrue();
        server.start();

        assertThat(server.values("pages")).containsExactly("1", "2", "3");
        assertThat(server.values("again")).containsExactly("1", "2");
        assertThat(server.values("events.tell")).hasSize(2);
        assertThat(server.values("script")).containsExactly("1", "2");
        List<Web.Request> posts = web.requests.stream()
                .filter(request -> request.method().equals("POST"))
                .toList();
        assertThat(posts).extracting(Web.Request::body).containsExactly("[1,1,2,2]", "[3,3]");
        assertThat(posts.get(0).headers().getFirst("Idempotency-Key"))
                .isEqualTo("7e5b3b43-0697-363f-9cb6-2aa253151ab0");
    }
}
