package io.headrace.plugins.http;

import static io.headrace.rig.Web.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Web;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpSourceTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @RegisterExtension
    final LocalServer other = new LocalServer();

    @RegisterExtension
    final Web web = new Web();

    private volatile int total;

    /** Two records a page, of a list that grows. The server restarts with its last page half full. */
    @ParameterizedTest
    @ValueSource(
            strings = {"by: link", "by: url, field: /next", "by: cursor, field: /cursor", "by: page", "by: offset"})
    void everyWayOfPagingTakesEachRecordOnce(String paging) throws IOException {
        web.handler = request -> {
            String[] query = (request.target() + "&offset=0").split("[&=]", -1);
            int first = query[2].equals("page") ? 2 * (Integer.parseInt(query[3]) - 1) : Integer.parseInt(query[3]);
            boolean more = first + 2 < total;
            String link = "?size=2&offset=" + (first + 2);
            return json(
                    200,
                    "{\"items\":"
                            + IntStream.range(first, Math.min(first + 2, total))
                                    .boxed()
                                    .toList()
                            + (more ? ",\"next\":\"" + link + "\",\"cursor\":" + (first + 2) : ",\"next\":null") + "}",
                    "Link",
                    "</list>; rel=\"first\"" + (more ? ", <" + link + ">; title=\"a, b\"; rel=\"next\"" : ""));
        };
        String keys = "url: 'WEB/list?size=2', records: /items, interval: 20ms, paging: {" + paging + "}";
        total = 5;
        start(keys).awaitValues("api", "0", "1", "2", "3", "4");
        server.stop();
        total = 8;
        start(keys).awaitValues("api", "0", "1", "2", "3", "4", "5", "6", "7");
        int asked = web.requests.size();
        await().until(() -> web.requests.size() > asked + 4);

        assertThat(server.values("api")).hasSize(8);
        assertThat(web.targets()).allMatch(target -> target.startsWith("/list?size=2"));
    }

    @Test
    void aLastPageThatHasChangedIsTakenWhole() throws IOException {
        web.handler = request -> json(200, web.requests.size() == 1 ? "[1,2]" : "[3,2]");
        start("url: WEB, interval: 20ms, paging: {by: link}").awaitValues("api", "1", "2", "3", "2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"by: page", "by: offset", "by: cursor, field: /next"})
    void aServerThatIgnoresTheParameterIsReportedAndNothingIsDoubled(String paging) throws IOException {
        web.handler = request -> json(200, "{\"items\":[1],\"next\":\"n\"}");
        String keys = "url: WEB, records: /items, paging: {" + paging + "}";
        assertThat(start(keys).awaitStalled("api")).contains("paging.parameter");
        assertThat(start(keys).awaitStalled("api")).contains("paging.parameter");
        assertThat(server.values("api")).containsExactly("1");
    }

    @Test
    void anAnswerThatCannotBeWhatWasMeantStoresNothing() throws IOException {
        web.handler = request -> request.target().equals("/login")
                ? json(200, "<html>", "Content-Type", "text/html")
                : json(200, "{\"items\":[]}");
        assertThat(start("url: WEB, paging: {by: page}").awaitStalled("api")).contains("Set records");
        assertThat(start("url: WEB/login").awaitStalled("api")).contains("web page");
        assertThat(server.get("/v1/records").body()).isEmpty();
    }

    @Test
    void theContentTypePicksTheFormatAndHeadersBecomeAttributes() throws IOException {
        web.handler = request -> json(200, "\uFEFFa;b\r\n1;é\r\n", "Content-Type", "text/csv", "X-Total", "1");
        start("url: WEB").awaitValues("api", "{\"a\":\"1\",\"b\":\"é\"}");

        assertThat(server.records("api").get(0).get("attributes").toString())
                .contains("\"x-total\":\"1\"", "\"HTTP-Status\":\"200\"");
    }

    @Test
    void aFailureIsReportedAndOutlasted() throws IOException {
        web.handler = request -> json(401, "");
        assertThat(start("url: WEB, interval: 1s, paging: {by: link}").awaitStalled("api"))
                .contains("401", "credentials");
        web.handler = request -> json(200, "1");
        server.awaitValues("api", "1");
    }

    @Test
    void aStreamIsStoredAsItComes() throws IOException {
        other.start().post("s", "1");
        start("url: '" + other.url("admin") + "/v1/records/s?values=true&follow=true', mode: stream")
                .awaitValues("api", "1");
        other.post("s", "2 3");
        server.awaitValues("api", "1", "2", "3");
    }

    @Test
    void aRunOverAStreamFailsIfItFallsSilentWithinAMessageButNotBetweenTwo() throws IOException {
        other.start("").post("s", "\"whole\" \"half-and-half\"");
        try (Relay relay = new Relay(URI.create(other.url("admin")).getPort())) {
            Files.writeString(
                    server.config(),
                    "sources: {api: {type: http-client, mode: stream, silence: 3s, url: 'http://" + relay.address()
                            + "/v1/records/s?values=true&follow=true'}}");
            assertThat(server.drain()).as("quiet between messages").isTrue();

            relay.freezeAt(Pattern.compile("-and-half"));
            assertThat(server.drain()).as("frozen within a message").isFalse();
            assertThat(relay.isFrozen()).isTrue();
        }
    }

    @Test
    void eventsResumeAfterTheLastWholeOne() throws IOException {
        web.handler = request -> json(
                200,
                switch (String.valueOf(request.headers().getFirst("Last-Event-ID"))) {
                    case "null" ->
                        ": hello\r\nid: a\r\nevent: put\r\ndata: [1,\r\ndata: 2]\r\n\r\nid: b\r\ndata: 3\r\n";
                    case "a" -> "id: b\ndata: 3\n\nid: c\ndata: oops\n\n";
                    default -> "";
                },
                "Content-Type",
                "text/event-stream");

        start("url: WEB, mode: stream").awaitValues("api", "1", "2", "3");
        assertThat(server.records("api").get(0).at("/attributes/sse.event").asText())
                .isEqualTo("put");
        server.awaitValues("errors.api", "{\"text\":\"oops\"}");
    }

    private LocalServer start(String keys) throws IOException {
        return server.start(web.fill("sources: {api: {type: http-client, " + keys + "}}"));
    }
}
