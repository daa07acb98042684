package io.headrace.ingest.protocol;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.Utf8;
import io.headrace.ingest.access.Tokens;
import io.headrace.kit.json.JsonSequence;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.json.Lines;
import io.headrace.kit.json.SyntaxFault;
import io.netty.handler.codec.http.HttpRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Splunk's HTTP Event Collector. As there, the events before a bad one are stored, and the answer gives its number. */
final class Splunk implements Protocol {
    static final String ROUTE = "/services/collector";

    private static final List<String> METADATA = List.of("time", "host", "source", "sourcetype", "index");
    private static final String PREFIX = "splunk.";

    private final Item item = new Item();
    private final String stream;
    private final String endpoint;
    private @Nullable Response failure;

    /** {@code endpoint} is {@code event}, {@code raw}, {@code health}, {@code ack}, or {@code options} for that method on any of them. */
    Splunk(String stream, String endpoint) {
        this.stream = stream;
        this.endpoint = endpoint;
    }

    @Override
    public @Nullable String stream() {
        return needsNoToken() ? null : stream;
    }

    @Override
    public boolean needsNoToken() {
        return endpoint.equals("health") || endpoint.equals("options");
    }

    @Override
    public void checkHead(HttpRequest head) {
        if (!needsNoToken()) {
            Protocol.requirePost(head);
        }
    }

    @Override
    public Reply read(ProtocolCall call) {
        if (endpoint.equals("health")) {
            return Reply.of(stored -> Response.json(200, "text", "HEC is healthy", "code", 17));
        }
        if (endpoint.equals("options")) {
            return Reply.of(stored -> Response.empty(200).with("Allow", "POST, OPTIONS"));
        }
        if (endpoint.equals("ack")) {
            return acknowledgements(call.json().get("acks"));
        }
        Map<String, String> parameters = call.parameters();
        METADATA.stream()
                .filter(parameters::containsKey)
                .forEach(name -> call.attributes.put(PREFIX + name, parameters.get(name)));
        if (endpoint.equals("raw")) {
            readLines(call);
        } else {
            readEvents(call);
        }
        Response refusal =
                failure == null && call.count() == 0 ? Response.json(400, "text", "No data", "code", 5) : failure;
        boolean hasChannel =
                parameters.containsKey("channel") || call.head.headers().contains("X-Splunk-Request-Channel");
        return Reply.of(stored -> refusal != null
                ? refusal
                : hasChannel
                        ? Response.json(200, "text", "Success", "code", 0, "ackId", stored.firstSeq())
                        : Response.json(200, "text", "Success", "code", 0));
    }

    @Override
    public Response refusal(HeadraceException problem, Response usual) {
        boolean lacksToken = problem.getMessage().startsWith(Tokens.MISSING);
        return (switch (usual.status()) {
                    case 401, 403 ->
                        lacksToken
                                ? Response.json(401, "text", "Token is required", "code", 2)
                                : explained(403, "Invalid token", 4, problem);
                    case 500 -> explained(500, "Internal server error", 8, problem);
                    case 408, 503, 507 -> explained(503, "Server is busy", 9, problem);
                    default -> explained(usual.status(), "Invalid data format", 6, problem);
                })
                .advisedLike(usual);
    }

    /** An id is its request's first sequence, and is given out only once that is on disk. */
    private static Reply acknowledgements(JsonSpan asked) {
        List<String> ids = new ArrayList<>();
        asked.forEachElement(id -> ids.add(id.compactText()));
        if (!asked.isList() || !ids.stream().allMatch(id -> id.matches("\\d{1,18}"))) {
            throw new HeadraceException(ErrorCode.PROTOCOL_INVALID, "Write the ids like {\"acks\":[1,2]}.");
        }
        return Reply.of(now -> {
            Map<String, Object> known = new LinkedHashMap<>();
            ids.forEach(id -> known.put(id, Long.parseLong(id) < now.firstSeq()));
            return Response.json(200, "acks", known);
        });
    }

    private void readLines(ProtocolCall call) {
        for (int at = call.start; at < call.end; ) {
            int lineEnd = Lines.endOf(call.body, at, call.end);
            int end = Lines.withoutCr(call.body, at, lineEnd);
            if (JsonSequence.skipBlank(call.body, at, end) < end) {
                call.add(
                        stream,
                        Utf8.isValid(call.body, at, end) ? PayloadKind.TEXT : PayloadKind.BYTES,
                        item.own(),
                        call.body,
                        at,
                        end - at);
            }
            at = lineEnd + 1;
        }
    }

    /** Events follow one another, or are in an array. */
    private void readEvents(ProtocolCall call) {
        byte[] json = call.copyOfBody();
        UnsafeBuffer bytes = new UnsafeBuffer(json);
        try {
            for (int at = JsonSequence.skipBlank(bytes, 0, json.length); at < json.length && failure == null; ) {
                int end = call.scanner.scan(bytes, at, json.length);
                JsonSpan next = new JsonSpan(json, at, end);
                if (next.isList()) {
                    next.forEachElement(event -> add(event, call));
                } else {
                    add(next, call);
                }
                at = JsonSequence.skipBlank(bytes, end, json.length);
            }
        } catch (SyntaxFault fault) {
            fail("Invalid data format", 6, call);
        }
    }

    private void add(JsonSpan message, ProtocolCall call) {
        JsonSpan event = message.get("event");
        if (failure != null) {
            return;
        }
        if (!message.isMap()) {
            fail("Invalid data format", 6, call);
        } else if (event.isNull()) {
            fail("Event field is required", 12, call);
        } else if (event.isText() && event.compactText().isEmpty()) {
            fail("Event field cannot be blank", 13, call);
        } else {
            item.clear().kind = event.isText() ? PayloadKind.TEXT : PayloadKind.JSON;
            if (event.isText()) {
                item.value.append(event.compactText());
            } else {
                event.write(item.value);
            }
            METADATA.stream()
                    .filter(name -> !message.get(name).isNull())
                    .forEach(name ->
                            item.attribute(PREFIX + name, message.get(name).compactText()));
            Map<String, String> fields = new LinkedHashMap<>();
            message.get("fields")
                    .forEachMember((name, value) -> fields.put(PREFIX + "fields." + name, value.compactText()));
            fields.forEach(item::attribute);
            call.add(stream, item);
        }
    }

    private void fail(String text, int code, ProtocolCall call) {
        call.source.countRefusal(ErrorCode.PROTOCOL_INVALID);
        failure = Response.json(400, "text", text, "code", code, "invalid-event-number", call.count());
    }

    private static Response explained(int status, String text, int code, HeadraceException problem) {
        return Response.json(status, "text", text, "code", code, "detail", problem.getMessage());
    }
}
