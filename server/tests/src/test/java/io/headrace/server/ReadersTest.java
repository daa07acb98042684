package io.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import io.headrace.testkit.Client;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the admin listener offers a program that consumes streams over HTTP. */
class ReadersTest {
    private static final String SECRET = "reader-reader-reader-reader";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aCursorOutlivesARestartAndAStreamThatItHasNotSeenStartsAtItsBeginning() throws IOException {
        server.start().post("orders.eu", "1\n2");
        server.post("other", "3");
        server.post("orders.eu", "4");
        assertThat(values("stream=orders.*&cursor=c")).containsExactly("1", "2", "4");
        server.post("orders.us", "5");
        assertThat(post("/v1/cursors/c?stream=orders.eu&seq=2").status()).isEqualTo(200);

        server.start();

        assertThat(values("stream=orders.*&cursor=c")).containsExactly("4", "5");
        assertThat(server.get("/v1/groups")
                        .json()
                        .at("/groups/c/waitingRecords")
                        .asInt())
                .isOne();
        post("/v1/cursors/c?stream=orders.*&seq=5");
        assertThat(values("stream=orders.*&cursor=c")).isEmpty();
        assertThat(values("stream=orders.*&cursor=new&from=latest")).isEmpty();
        assertThat(post("/v1/groups/c/delete").status()).isEqualTo(200);
        assertThat(values("stream=orders.*&cursor=c")).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource({
        "/v1/cursors/c?stream=s&seq=9, 400 BAD_PARAMETER",
        "/v1/cursors/c?seq=1, 400 BAD_PARAMETER",
        "/v1/cursors/c?stream=x*&seq=1, 400 BAD_PARAMETER",
        "/v1/groups/c/reset?to=1, 404 GROUP_UNKNOWN",
        "/v1/groups/c/hold, 404 GROUP_UNKNOWN",
        "/v1/groups/c/reset?to=1&steam=s, 400 BAD_PARAMETER",
        "/v1/groups/c/reset?to=soon&stream=s, 400 BAD_PARAMETER"
    })
    void aMistakeChangesNothing(String path, String outcome) throws IOException {
        server.start().post("s", "1");

        assertThat(post(path).outcome()).isEqualTo(outcome);
        assertThat(server.get("/v1/groups").json().get("groups")).isEmpty();
    }

    @Test
    void aTokenForSomeStreamsSeesAndMovesOnlyThose() throws IOException {
        server.start().post("orders", "1");
        server.post("wages", "2");
        server.start("tokens: {t: {secret: " + SECRET + ", scopes: [read], streams: [orders]}}").token = SECRET;

        assertThat(values("stream=*")).containsExactly("1");
        assertThat(values("stream=*&cursor=c")).containsExactly("1");
        assertThat(post("/v1/cursors/c?stream=*&seq=2").json().get("streams")).hasToString("[\"orders\"]");
        assertThat(post("/v1/cursors/c?stream=wages&seq=2").status()).isEqualTo(403);
        assertThat(post("/v1/groups/c/delete").status()).isEqualTo(403);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd"})
    @Timeout(60)
    void aCompressedAnswerFollowsFromTheLatestRecord(String encoding) throws Exception {
        server.start().post("s", "1");
        HttpResponse<InputStream> answer = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(server.url("admin")
                                        + "/v1/records/s?from=latest&follow=true&values=true&limit=2"))
                                .header("Accept-Encoding", "br, " + encoding)
                                .build(),
                        HttpResponse.BodyHandlers.ofInputStream());
        server.post("s", "2");

        assertThat(answer.headers().firstValue("Content-Encoding")).hasValue(encoding);
        try (InputStream plain =
                encoding.equals("gzip") ? new GZIPInputStream(answer.body()) : new ZstdInputStream(answer.body())) {
            assertThat(plain.readNBytes(2)).asString(UTF_8).isEqualTo("2\n");
            server.post("s", "3");
            assertThat(plain.readAllBytes()).asString(UTF_8).isEqualTo("3\n");
        }
    }

    private List<String> values(String query) throws IOException {
        return server.get("/v1/records?values=true&" + query).body().lines().toList();
    }

    private Client.Reply post(String path) throws IOException {
        return server.call("admin", "POST", path, new byte[0]);
    }
}
