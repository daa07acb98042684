package io.headrace.plugins.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The answers that a test case gives an {@code http-client} stage, by a request's path and query. */
record GivenAnswers(Map<String, String> byPath) {
    private static final Set<String> KEYS = Set.of("status", "headers", "body");

    HttpAnswer to(URI url) throws IOException {
        String path = (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
                + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery());
        JsonSpan answer = JsonSpan.of(byPath.getOrDefault(path, "null"));
        Set<String> keys = new HashSet<>();
        answer.forEachMember((key, value) -> keys.add(key));
        String status =
                answer.get("status").isNull() ? "200" : answer.get("status").text();
        if (!answer.isMap() || !KEYS.containsAll(keys) || !status.matches("[2-5]\\d\\d")) {
            throw new IOException(
                    "it needs the answer to " + Documents.write(path)
                            + ". Give that under the stage's id in the case's lookups, written like {status: 200, body: {id: 1}}.");
        }
        JsonSpan body = answer.get("body");
        Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        answer.get("headers").forEachMember((name, value) -> headers.put(name, List.of(value.text())));
        headers.putIfAbsent("content-type", List.of(body.isText() ? "text/plain" : "application/json"));
        Chunks chunks = Chunks.of(Hosts.nameOf(url), body.text().getBytes(UTF_8));
        return new HttpAnswer(
                url,
                Integer.parseInt(status),
                HttpHeaders.of(headers, (name, value) -> true),
                chunks,
                System.nanoTime() + Duration.ofMinutes(1).toNanos());
    }
}
