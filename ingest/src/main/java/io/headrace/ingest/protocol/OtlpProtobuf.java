package io.headrace.ingest.protocol;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Rewrites a logs request from protobuf into OTLP's JSON. Unknown fields are passed over. OpenTelemetry's generated classes would
 * refuse a whole request for one log line that is not UTF-8, and can take thirty times the request's size in heap.
 */
final class OtlpProtobuf {
    /** As deep as protobuf's own parsers go. */
    private static final int MAX_DEPTH = 100;

    /** A field's number, JSON name and type, which is a message's name or a scalar's. A leading {@code *} repeats it. */
    private record ProtoField(int number, String name, String type) {
        boolean repeats() {
            return type.startsWith("*");
        }

        int wireType() {
            return switch (type) {
                case "int", "bool" -> WireFormat.WIRETYPE_VARINT;
                case "fixed64", "double" -> WireFormat.WIRETYPE_FIXED64;
                case "fixed32" -> WireFormat.WIRETYPE_FIXED32;
                default -> WireFormat.WIRETYPE_LENGTH_DELIMITED;
            };
        }
    }

    private static final Map<String, List<ProtoField>> MESSAGES = Map.of(
            "Request", fields("1 resourceLogs *ResourceLogs"),
            "ResourceLogs", fields("1 resource Resource, 2 scopeLogs *ScopeLogs, 3 schemaUrl string"),
            "Resource", fields("1 attributes *KeyValue"),
            "ScopeLogs", fields("1 scope Scope, 2 logRecords *LogRecord, 3 schemaUrl string"),
            "Scope", fields("1 name string, 2 version string, 3 attributes *KeyValue"),
            "LogRecord",
                    fields(
                            "1 timeUnixNano fixed64, 11 observedTimeUnixNano fixed64, 2 severityNumber int, 3 severityText string, 5 body AnyValue,"
                                    + " 6 attributes *KeyValue, 7 droppedAttributesCount int, 8 flags fixed32, 9 traceId hex, 10 spanId hex, 12 eventName string"),
            "KeyValue", fields("1 key string, 2 value AnyValue"),
            "AnyValue",
                    fields(
                            "1 stringValue string, 2 boolValue bool, 3 intValue int, 4 doubleValue double, 5 arrayValue Array, 6 kvlistValue Map, 7 bytesValue bytes"),
            "Array", fields("1 values *AnyValue"),
            "Map", fields("1 values *KeyValue"));

    private final TextBuffer out = new TextBuffer();
    private final byte[] bytes;
    private final ProtocolCall call;

    private OtlpProtobuf(ProtocolCall call) {
        this.bytes = call.copyOfBody();
        this.call = call;
    }

    static JsonSpan toJson(ProtocolCall call) {
        OtlpProtobuf reader = new OtlpProtobuf(call);
        try {
            reader.message("Request", 0, reader.bytes.length, 0);
        } catch (IOException e) {
            throw Otlp.invalid("it is not sound protobuf ("
                    + String.valueOf(e.getMessage()).replaceFirst("\\.( .*|$)", "") + ")");
        }
        return new JsonSpan(reader.out.array(), 0, reader.out.length());
    }

    /** It goes through the message once for each field, since a repeated field's elements need not be neighbours. */
    private void message(String name, int start, int length, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw Otlp.invalid("it is nested over " + MAX_DEPTH + " deep");
        }
        int empty = out.append('{').length();
        for (ProtoField field : requireNonNull(MESSAGES.get(name))) {
            CodedInputStream in = CodedInputStream.newInstance(bytes, start, length);
            boolean isOpen = false;
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                if (WireFormat.getTagFieldNumber(tag) != field.number
                        || WireFormat.getTagWireType(tag) != field.wireType()) {
                    if (!in.skipField(tag)) {
                        throw new IOException("a group ends that never began");
                    }
                    continue;
                }
                if (isOpen) {
                    out.append(',');
                } else {
                    Trees.separate(out, empty).append('"').append(field.name).append(field.repeats() ? "\":[" : "\":");
                    isOpen = field.repeats();
                }
                value(field, in, start, depth);
            }
            out.append(isOpen ? "]" : "");
        }
        if (out.append('}').length() > 2L * call.source.limits().maxRequestBytes()) {
            throw call.tooLarge();
        }
    }

    private void value(ProtoField field, CodedInputStream in, int base, int depth) throws IOException {
        switch (field.type) {
            case "int" -> out.appendWhole(in.readInt64(), 0);
            case "bool" -> out.append(Boolean.toString(in.readBool()));
            case "fixed32" -> out.append(Integer.toUnsignedString(in.readFixed32()));
            case "fixed64" -> out.append(Long.toUnsignedString(in.readFixed64()));
            case "double" -> JsonText.quote(Double.toString(in.readDouble()), out);
            case "string" -> JsonText.quote(in.readString(), out);
            case "hex" -> JsonText.quote(HexFormat.of().formatHex(in.readByteArray()), out);
            case "bytes" -> JsonText.quote(Trees.text(in.readByteArray()), out);
            default -> {
                int length = in.readRawVarint32();
                int start = base + in.getTotalBytesRead();
                in.skipRawBytes(length);
                message(field.type.substring(field.repeats() ? 1 : 0), start, length, depth + 1);
            }
        }
    }

    private static List<ProtoField> fields(String list) {
        return Stream.of(list.split(", ", -1))
                .map(field -> field.split(" ", -1))
                .map(words -> new ProtoField(Integer.parseInt(words[0]), words[1], words[2]))
                .toList();
    }
}
