package io.headrace.plugins.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.kit.config.Address;
import io.headrace.rig.Web;
import io.headrace.testkit.Destination;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** A service on the JDK's HTTP server, which wants a login. */
public final class WebService {
    private static final String LOGIN = ", user: u, password: sesame";

    private WebService() {}

    private static Relay serve(Web web, Web.Handler handler) throws IOException {
        web.handler = request -> "Basic dTpzZXNhbWU=".equals(request.headers().getFirst("Authorization"))
                ? handler.answer(request)
                : Web.json(401, "");
        return new Relay(Address.parse(web.host()).port());
    }

    private static Map<String, String> wrongLogin(String keys) {
        return Map.of(keys.replace("sesame", Subject.WRONG_SECRET), "401");
    }

    /** A probe's request names no offset. */
    private static long offsetOf(Web.Request request) {
        return request.target().contains("=") ? Long.parseLong(request.target().replaceFirst(".*=", "")) : 0;
    }

    /** A list that the source pages through. */
    public static final class Polled extends Origin {
        private final List<String> lines = new CopyOnWriteArrayList<>();

        public Polled(Web web) throws IOException {
            relay = serve(
                    web,
                    request -> Web.json(
                            200,
                            lines.stream().skip(offsetOf(request)).limit(15).collect(Collectors.joining("\n")),
                            "Content-Type",
                            "application/x-ndjson",
                            "Colour",
                            "blue"));
        }

        @Override
        public String keys() {
            return "type: http-client, url: 'http://" + address() + "/list', interval: 200ms, paging: {by: offset}"
                    + LOGIN;
        }

        @Override
        public boolean isExact() {
            return true;
        }

        @Override
        public Map<String, String> mistakes() {
            return wrongLogin(keys());
        }

        @Override
        public void send(List<String> bodies) {
            lines.addAll(bodies);
        }

        @Override
        public Map<String, String> attributes() {
            return Map.of("HTTP-Status", "200", "colour", "blue");
        }
    }

    /** What the target posts to. It refuses the colour grey. */
    public static final class Posted extends Destination {
        private final List<Web.Request> taken = new CopyOnWriteArrayList<>();

        public Posted(Web web) throws IOException {
            relay = serve(web, request -> {
                if (request.target().endsWith("grey")) {
                    return Web.json(422, "");
                }
                taken.add(request);
                return Web.json(200, "");
            });
        }

        @Override
        public String keys() {
            return "type: http-client, format: ndjson, batchSize: 500, url: \"http://" + address()
                    + "/in?colour=${record:attributeOrDefault('colour.of-it', 'none')}\"" + LOGIN;
        }

        @Override
        public boolean isExact() {
            return false;
        }

        @Override
        public Map<String, String> mistakes() {
            return wrongLogin(keys());
        }

        @Override
        public List<String> values() {
            return taken.stream().flatMap(request -> request.body().lines()).toList();
        }

        @Override
        public void assertColoured() {
            assertThat(taken).extracting(Web.Request::target).containsExactly("/in?colour=bl%C3%A5");
        }

        @Override
        public Map.Entry<String, String> poison() {
            return Map.entry("colour.of-it", "grey");
        }
    }
}
