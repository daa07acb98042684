package io.headrace.ingest.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.headrace.core.sequencer.Submission;
import io.headrace.ingest.protocol.Response;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpResponseStatus;

/** Encodes one source's answers straight into bytes. Safe for any thread. */
final class Answers {
    private static final byte[] CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n".getBytes(US_ASCII);
    private static final byte[] OK =
            "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: ".getBytes(US_ASCII);

    private final String ending;

    Answers(String journalId) {
        this.ending = ",\"journal\":\"" + journalId + "\"}\n";
    }

    void writeContinue(ByteBuf out) {
        out.writeBytes(CONTINUE);
    }

    /** Writes the answer to a settled request. {@code connection} is a whole header line, or nothing. */
    void writeStored(ByteBuf out, Submission stored, String connection) {
        int count = stored.count();
        String body = count == 0
                ? "{\"count\":0,\"first\":null,\"last\":null" + ending
                : "{\"count\":" + count + ",\"first\":" + stored.firstSeq() + ",\"last\":"
                        + (stored.firstSeq() + count - 1) + ending;
        out.writeBytes(OK);
        ByteBufUtil.writeAscii(out, body.length() + "\r\n" + connection + "\r\n" + body);
    }

    void write(ByteBuf out, Response response, String connection, boolean withBody) {
        boolean mayHaveBody = response.status() != 204 && response.status() != 304;
        StringBuilder head = new StringBuilder("HTTP/1.1 " + HttpResponseStatus.valueOf(response.status()) + "\r\n");
        response.headers().forEach((name, value) -> head.append(name + ": " + value + "\r\n"));
        ByteBufUtil.writeAscii(
                out,
                head.append(mayHaveBody ? "Content-Length: " + response.body().length() + "\r\n" : "")
                        .append(connection)
                        .append("\r\n"));
        if (withBody && mayHaveBody) {
            out.writeBytes(response.body().array(), 0, response.body().length());
        }
    }
}
