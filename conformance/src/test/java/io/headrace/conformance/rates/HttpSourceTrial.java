package io.headrace.conformance.rates;

import io.headrace.rig.Web;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;

/** The {@code http-client} source beside Java's HTTP client. Each pages through a list, and syncs after every page. */
final class HttpSourceTrial extends SourceTrial {
    private static final int PAGE = 1000;

    private final Web web = new Web();
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    HttpSourceTrial(int count) throws IOException {
        super(count);
        List<String> pages = Orders.batches(count, PAGE)
                .map(page -> String.join("\n", page) + "\n")
                .toList();
        web.beforeEach(null);
        web.handler = request -> {
            int offset =
                    Integer.parseInt(request.target().substring(request.target().indexOf('=') + 1));
            return Web.json(
                    200, offset < count ? pages.get(offset / PAGE) : "", "Content-Type", "application/x-ndjson");
        };
    }

    @Override
    String keys() {
        return web.fill("type: http-client, url: 'WEB/list', paging: {by: offset}");
    }

    @Override
    void read(SyncedLog log) throws Exception {
        for (int offset = 0; offset < count; offset += PAGE) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(web.fill("WEB/list?offset=" + offset)))
                    .build();
            log.write(client.send(request, HttpResponse.BodyHandlers.ofByteArray())
                    .body());
            log.sync();
        }
    }
}
