package io.headrace.ingest.protocol;

import com.google.protobuf.WireFormat;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonSpan;
import io.netty.handler.codec.http.HttpRequest;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** OpenTelemetry's logs over HTTP. Each log record becomes one record, with its resource and scope, and with plain values. */
record Otlp(String stream, String mediaType) implements Protocol {
    static final String PROTOBUF = "application/x-protobuf";
    private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d{0,19}");
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

    static HeadraceException invalid(String why) {
        return new HeadraceException(
                ErrorCode.PROTOCOL_INVALID,
                "This is no ExportLogsServiceRequest: " + why + ". Check the exporter's protocol and Content-Type.");
    }

    @Override
    public void checkHead(HttpRequest head) {
        Protocol.requirePost(head);
        if (!mediaType.equals(PROTOBUF) && !mediaType.equals("application/json")) {
            throw new HeadraceException(
                    ErrorCode.UNKNOWN_FORMAT, "OTLP is " + PROTOBUF + " or application/json. Set the Content-Type.");
        }
    }

    @Override
    public Reply read(ProtocolCall call) {
        JsonSpan request = mediaType.equals(PROTOBUF) ? OtlpProtobuf.toJson(call) : call.json();
        Item item = new Item();
        each(request, "resourceLogs", ofResource -> {
            TextBuffer resource =
                    pairs(ofResource.get("resource"), "attributes", new TextBuffer().append("\"resource\":"));
            each(ofResource, "scopeLogs", ofScope -> {
                TextBuffer context = scope(ofScope, new TextBuffer().append(resource));
                each(ofScope, "logRecords", record -> {
                    logRecord(record, item.clear().value).append(context).append('}');
                    call.add(stream, item);
                });
            });
        });
        if (call.count() == 0 && !mediaType.equals(PROTOBUF) && call.end - call.start > "{}\r\n".length()) {
            // The specification has unknown keys ignored, and warnings given like this.
            return Reply.of(
                    stored -> Response.json(
                            200,
                            "partialSuccess",
                            Documents.object(
                                    "errorMessage",
                                    "Nothing was stored, since no resourceLogs has scopeLogs with logRecords. Write keys in lowerCamelCase.")));
        }
        return Reply.of(stored ->
                mediaType.equals(PROTOBUF) ? Response.of(200, PROTOBUF, new TextBuffer()) : Response.json(200));
    }

    /** A {@code google.rpc.Status} in the request's encoding. Exporters retry a 503 and not a 408 or 507. */
    @Override
    public Response refusal(HeadraceException problem, Response usual) {
        int status = usual.status() == 507 || usual.status() == 408 ? 503 : usual.status();
        int code = switch (status) {
            case 401 -> 16; // UNAUTHENTICATED
            case 403 -> 7; // PERMISSION_DENIED
            case 500 -> 13; // INTERNAL
            case 503 -> 14; // UNAVAILABLE
            default -> 3; // INVALID_ARGUMENT
        };
        if (!mediaType.equals(PROTOBUF)) {
            return Response.json(status, "code", code, "message", problem.getMessage())
                    .advisedLike(usual);
        }
        TextBuffer message = new TextBuffer().append(problem.getMessage());
        TextBuffer encoded = new TextBuffer()
                .appendVarint(1 << 3)
                .appendVarint(code)
                .appendVarint(2 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED)
                .appendVarint(message.length());
        return Response.of(status, PROTOBUF, encoded.append(message)).advisedLike(usual);
    }

    /** Leaves the object open, after a comma. */
    private static TextBuffer logRecord(JsonSpan record, TextBuffer out) {
        out.append('{');
        for (String name :
                List.of("timeUnixNano", "observedTimeUnixNano", "severityNumber", "flags", "droppedAttributesCount")) {
            if (!record.get(name).isNull()) {
                out.append('"' + name + "\":" + whole(record.get(name), name) + ',');
            }
        }
        for (String name : List.of("severityText", "eventName", "traceId", "spanId")) {
            String text = record.get(name).compactText();
            if (!text.isEmpty()) {
                JsonText.quote(
                                name.endsWith("Id") ? text.toLowerCase(Locale.ROOT) : text,
                                out.append('"' + name + "\":"))
                        .append(',');
            }
        }
        value(record.get("body"), out.append("\"body\":"));
        return pairs(record, "attributes", out.append(",\"attributes\":")).append(',');
    }

    private static TextBuffer scope(JsonSpan ofScope, TextBuffer out) {
        JsonSpan scope = ofScope.get("scope");
        JsonText.quote(scope.get("name").compactText(), out.append(",\"scope\":{\"name\":"));
        JsonText.quote(scope.get("version").compactText(), out.append(",\"version\":"));
        return pairs(scope, "attributes", out.append(",\"attributes\":")).append('}');
    }

    private static TextBuffer pairs(JsonSpan holder, String name, TextBuffer out) {
        int empty = out.append('{').length();
        each(
                holder,
                name,
                pair -> value(
                        pair.get("value"),
                        JsonText.quote(pair.get("key").compactText(), Trees.separate(out, empty))
                                .append(':')));
        return out.append('}');
    }

    private static void value(JsonSpan any, TextBuffer out) {
        int empty = out.length();
        requireMap(any, "a value").forEachMember((kind, value) -> {
            switch (out.length() > empty || value.isNull() ? "" : kind) {
                case "stringValue", "bytesValue" -> JsonText.quote(value.compactText(), out);
                case "boolValue" ->
                    out.append(Boolean.toString(value.compactText().equals("true")));
                case "intValue" -> out.append(whole(value, kind));
                case "doubleValue" ->
                    out.append(
                            NUMBER.matcher(value.compactText()).matches()
                                    ? new TextBuffer().append(value.compactText())
                                    : JsonText.quote(value.compactText(), new TextBuffer()));
                case "kvlistValue" -> pairs(value, "values", out);
                case "arrayValue" -> {
                    int opened = out.append('[').length();
                    each(value, "values", element -> value(element, Trees.separate(out, opened)));
                    out.append(']');
                }
                default -> {}
            }
        });
        out.append(out.length() == empty ? "null" : "");
    }

    private static void each(JsonSpan holder, String name, Consumer<JsonSpan> action) {
        JsonSpan list = requireMap(holder, "what holds " + name).get(name);
        if (!list.isNull() && !list.isList()) {
            throw invalid(name + " is not a list");
        }
        list.forEachElement(action);
    }

    private static JsonSpan requireMap(JsonSpan value, String what) {
        if (!value.isNull() && !value.isMap()) {
            throw invalid(what + " is not an object");
        }
        return value;
    }

    private static String whole(JsonSpan value, String name) {
        if (!WHOLE.matcher(value.compactText()).matches()) {
            throw invalid(name + " is " + Names.quote(value.compactText()) + ", not a whole number");
        }
        return value.compactText();
    }
}
