package io.headrace.app.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The first byte picks a protocol, and the rest is a body. It is stored or refused as the sender's fault, and what is stored replays. */
final class ProtocolSubject implements Subject {
    private static final List<String> HEADS = List.of(
            "/i/_bulk HTTP/1.1",
            "/v1/logs HTTP/1.1\r\nContent-Type: application/json",
            "/v1/logs HTTP/1.1\r\nContent-Type: application/x-protobuf",
            "/services/collector HTTP/1.1",
            "/services/collector/raw HTTP/1.1",
            "/services/collector/ack HTTP/1.1",
            "/ HTTP/1.1\r\nContent-Type: application/cloudevents+json",
            "/ HTTP/1.1\r\nContent-Type: application/cloudevents-batch+json",
            "/hook?a=1 HTTP/1.1");

    private static final String EVENT = "{\"specversion\":\"1.0\",\"id\":\"1\",\"source\":\"s\",\"type\":\"t\",";

    private final Listener listener =
            new Listener("type: http, webhooks: {/hook: {stream: h, idempotencyKey: \"${record:value('/id')}\"}}");

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>(Subject.texts(
                "\0{\"index\":{\"_id\":\"1\"}}\n{\"a\":1}\n{\"delete\":{\"_index\":\"j\",\"_id\":2}}\n{\"update\":{\"_id\":\"1\"}}\n{\"doc\":{},\"doc_as_upsert\":true}\n",
                "\1{\"resourceLogs\":[{\"resource\":{\"attributes\":[{\"key\":\"k\",\"value\":{\"doubleValue\":1.5}}]},\"scopeLogs\":[{\"logRecords\":[{\"timeUnixNano\":\"1\",\"traceId\":\"AB\",\"body\":{\"arrayValue\":{\"values\":[{\"intValue\":\"2\"}]}}}]}]}]}",
                "\3{\"event\":\"a\",\"time\":1.5,\"fields\":{\"f\":[1]}} [{\"event\":{}}]",
                "\4a\r\nb",
                "\5{\"acks\":[1,2]}",
                "\6" + EVENT + "\"data_base64\":\"e30=\",\"datacontenttype\":\"application/json\"}",
                "\7[" + EVENT + "\"data\":{\"a\":1}}]",
                "\10{\"id\":1}"));
        seeds.add(HexFormat.of()
                .parseHex("02" + "0a14" + "1212" + "1210" + "090100000000000000" + "1009" + "2a030a0161"));
        return seeds;
    }

    @Override
    public void accept(byte[] input) throws IOException {
        if (input.length == 0) {
            return;
        }
        ByteArrayOutputStream request = new ByteArrayOutputStream();
        request.write(("POST " + HEADS.get((input[0] & 0xFF) % HEADS.size()) + "\r\nHost: h\r\nContent-Length: "
                        + (input.length - 1) + "\r\n\r\n")
                .getBytes(UTF_8));
        request.write(input, 1, input.length - 1);
        String answer = listener.exchange(request.toByteArray());
        assertThat(answer).matches("(?s)HTTP/1.1 (200|400|413|415) .*");
        if (!answer.contains("x-protobuf")) {
            assertThat(Json.parse(new String(
                                    answer.substring(answer.indexOf("\r\n\r\n")).getBytes(ISO_8859_1), UTF_8))
                            .isObject())
                    .isTrue();
        }
        listener.checkStored();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
