package io.headrace.ingest.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.Utf8;
import io.headrace.kit.json.JsonSpan;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** CloudEvents 1.0 over HTTP, in binary, structured and batched mode. An event's data is the value, and its attributes start with {@code ce-}. */
record CloudEvents(String stream) implements Protocol {
    static final String HANDSHAKE = "WebHook-Request-Origin";

    private static final String PREFIX = "ce-";
    private static final String STRUCTURED = "application/cloudevents";
    private static final List<String> REQUIRED = List.of("specversion", "id", "source", "type");

    static boolean isSpokenBy(HttpRequest head) {
        return head.headers().contains("ce-specversion")
                || (head.headers().contains("ce-id") && !head.uri().startsWith(Router.NATIVE_ROUTE))
                || head.headers()
                        .get(HttpHeaderNames.CONTENT_TYPE, "")
                        .regionMatches(true, 0, STRUCTURED, 0, STRUCTURED.length())
                || (head.method().equals(HttpMethod.OPTIONS) && head.headers().contains(HANDSHAKE));
    }

    @Override
    public void checkHead(HttpRequest head) {
        Names.requireWritableStream(stream);
        if (!head.method().equals(HttpMethod.OPTIONS)) {
            Protocol.requirePost(head);
        }
        String type = Protocol.mediaType(head);
        if (type.startsWith(STRUCTURED) && !type.matches(STRUCTURED + "(-batch)?\\+json")) {
            throw new HeadraceException(
                    ErrorCode.UNKNOWN_FORMAT, "Only the JSON event format is read. Use that, or binary mode.");
        }
    }

    @Override
    public @Nullable Reply read(ProtocolCall call) {
        if (call.head.method().equals(HttpMethod.OPTIONS)) {
            return Reply.of(stored -> Response.empty(200)
                    .with("WebHook-Allowed-Origin", "*")
                    .with("WebHook-Allowed-Rate", "*")
                    .with("Allow", "POST"));
        }
        String type = Protocol.mediaType(call.head);
        if (type.startsWith(STRUCTURED + "-batch")) {
            JsonSpan batch = call.json();
            if (!batch.isList()) {
                throw invalid(call, "a batch is a JSON array");
            }
            batch.forEachElement(event -> addStructured(event, call));
        } else {
            Map<String, String> context =
                    type.startsWith(STRUCTURED) ? addStructured(call.json(), call) : addBinary(type, call);
            call.storeOnce(stream, context.get("source") + "\n" + context.get("id"));
        }
        return null;
    }

    private Map<String, String> addStructured(JsonSpan event, ProtocolCall call) {
        Map<String, String> context = new LinkedHashMap<>();
        event.forEachMember((name, value) -> {
            if (!name.equals("data") && !name.equals("data_base64") && !value.isNull()) {
                context.put(name, value.compactText());
            }
        });
        Item item = new Item();
        JsonSpan data = event.get("data");
        if (!event.get("data_base64").isNull()) {
            try {
                putData(
                        Base64.getDecoder().decode(event.get("data_base64").compactText()),
                        context.getOrDefault("datacontenttype", ""),
                        item,
                        call);
            } catch (IllegalArgumentException e) {
                throw invalid(call, "its data_base64 is not Base64");
            }
        } else if (data.isText() && !isJson(context.getOrDefault("datacontenttype", "application/json"))) {
            item.kind = PayloadKind.TEXT;
            item.value.append(data.compactText());
        } else {
            data.write(item.value);
        }
        return add(context, item, call);
    }

    private Map<String, String> addBinary(String type, ProtocolCall call) {
        Map<String, String> context = new LinkedHashMap<>();
        call.attributes.forEach((name, value) -> {
            if (name.startsWith(PREFIX)) {
                context.put(name.substring(PREFIX.length()), decoded(value));
            }
        });
        call.attributes.keySet().removeIf(name -> name.startsWith(PREFIX));
        Optional.ofNullable(call.attributes.get("content-type"))
                .ifPresent(whole -> context.put("datacontenttype", whole));
        Item item = new Item();
        putData(call.copyOfBody(), type, item, call);
        return add(context, item, call);
    }

    private Map<String, String> add(Map<String, String> context, Item item, ProtocolCall call) {
        for (String name : REQUIRED) {
            if (context.getOrDefault(name, "").isEmpty()) {
                throw invalid(call, "it has no '" + name + "'");
            }
        }
        if (!Set.of("1.0", "0.3").contains(context.get("specversion"))) {
            throw invalid(call, "its specversion is not 1.0");
        }
        context.forEach((name, value) -> item.attribute(PREFIX + name, value));
        call.add(stream, item);
        return context;
    }

    private static void putData(byte[] data, String type, Item item, ProtocolCall call) {
        if (data.length == 0) {
            item.value.append("null");
        } else if (isJson(type)) {
            JsonSpan.parse(data, call.scanner).write(item.value);
        } else {
            boolean isText =
                    type.matches("(?is)text/.*|[^;]*xml(;.*)?") && Utf8.isValid(new UnsafeBuffer(data), 0, data.length);
            item.kind = isText ? PayloadKind.TEXT : PayloadKind.BYTES;
            item.value.append(data, 0, data.length);
        }
    }

    private static boolean isJson(String type) {
        return type.matches("(?is)[^;]*[/+]json\\s*(;.*)?");
    }

    /** Older senders leave a percent sign as it is. */
    private static String decoded(String header) {
        try {
            return URLDecoder.decode(header.replaceFirst("^\"(.*)\"$", "$1").replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return header;
        }
    }

    private static HeadraceException invalid(ProtocolCall call, String why) {
        return new HeadraceException(
                ErrorCode.PROTOCOL_INVALID,
                "Event " + (call.count() + 1) + " is no CloudEvent, since " + why
                        + ". Correct it, and send the request again.");
    }
}
