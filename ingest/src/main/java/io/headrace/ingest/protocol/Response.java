package io.headrace.ingest.protocol;

import io.headrace.engine.io.Documents;
import io.headrace.engine.value.TextBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/** An HTTP answer. Its headers are ASCII, and leave out Content-Length and Connection. */
public record Response(int status, Map<String, String> headers, TextBuffer body) {
    public static final String CONTENT_TYPE = "Content-Type";

    public static Response of(int status, String contentType, TextBuffer body) {
        return new Response(status, Map.of(CONTENT_TYPE, contentType), body);
    }

    public static Response json(int status, Object... namesAndValues) {
        return of(
                status,
                "application/json",
                new TextBuffer().append(Documents.write(Documents.object(namesAndValues)) + "\n"));
    }

    static Response empty(int status) {
        return new Response(status, Map.of(), new TextBuffer());
    }

    public Response with(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(headers);
        more.keySet().removeIf(name::equalsIgnoreCase);
        more.put(name, value);
        return new Response(status, more, body);
    }

    Response withStatus(int other) {
        return new Response(other, headers, body);
    }

    /** This answer with another's advice, such as Retry-After. */
    Response advisedLike(Response other) {
        Map<String, String> both = new LinkedHashMap<>(other.headers);
        both.putAll(headers);
        return new Response(status, both, body);
    }
}
