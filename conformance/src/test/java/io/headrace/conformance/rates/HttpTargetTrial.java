package io.headrace.conformance.rates;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Web;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;

/** The {@code http-client} target beside Java's HTTP client. Both post 500 lines to a request, one request at a time. */
final class HttpTargetTrial extends TargetTrial {
    private static final int BATCH = 500;

    private final Web web = new Web();
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<byte[]> bodies;

    HttpTargetTrial(int count) throws IOException {
        super(count);
        bodies = Orders.lines(count, BATCH);
        web.beforeEach(null);
    }

    @Override
    String keys() {
        return web.fill("type: http-client, url: 'WEB/in', format: ndjson, batchSize: " + BATCH);
    }

    @Override
    void write(SyncedLog log) throws Exception {
        for (int i = 0; i < bodies.size(); i++) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(web.fill("WEB/in")))
                    .POST(HttpRequest.BodyPublishers.ofByteArray(bodies.get(i)))
                    .build();
            assertThat(client.send(request, HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(200);
            log.commitPosition(i);
        }
    }

    @Override
    List<String> take() {
        List<String> lines =
                web.requests.stream().flatMap(request -> request.body().lines()).toList();
        web.requests.clear();
        return lines;
    }
}
