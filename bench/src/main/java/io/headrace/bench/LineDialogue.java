package io.headrace.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.io.IOException;

/** A dialogue in one of the protocols that answer in lines. */
final class LineDialogue implements Dialogue {
    private static final long REFUSED = -1;

    private final WireProtocol wire;
    private final Workload work;
    private final String stream;
    private final byte[] request;
    private final int firstRecordOffset;
    private final int stride;
    private long acknowledged;

    LineDialogue(WireProtocol wire, Workload work, String stream, int connection) {
        this.wire = wire;
        this.work = work;
        this.stream = stream;
        String recordHead = switch (wire) {
            case HTTP, TCP -> "";
            case BULK -> "{\"index\":{}}\n";
            case REDIS ->
                "*5\r\n$4\r\nXADD\r\n$%d\r\n%s\r\n$1\r\n*\r\n$1\r\nv\r\n$%d\r\n"
                        .formatted(stream.length(), stream, work.recordBytes());
        };
        String record = recordHead
                + new String(work.record(connection), US_ASCII)
                + (wire == WireProtocol.REDIS ? "\r\n" : "\n");
        String body = record.repeat(work.batch());
        String head = switch (wire) {
            case HTTP -> post("/v1/records/" + stream, "application/json", body);
            case BULK -> post("/" + stream + "/_bulk", "application/x-ndjson", body);
            case TCP, REDIS -> "";
        };
        request = (head + body).getBytes(US_ASCII);
        firstRecordOffset = head.length() + recordHead.length();
        stride = record.length();
    }

    @Override
    public byte[] greeting() {
        return (wire == WireProtocol.TCP ? "HEADRACE 1 stream=" + stream + "\n" : "").getBytes(US_ASCII);
    }

    @Override
    public byte[] request(long first) {
        for (int i = 0; i < work.batch(); i++) {
            Workload.number(request, firstRecordOffset + i * stride, first + i);
        }
        return request;
    }

    @Override
    public long acknowledged(ByteBuf in) throws IOException {
        for (int end = nextLineEnd(in); end >= 0; end = nextLineEnd(in)) {
            acknowledged = afterLine(in, in.readerIndex());
            if (acknowledged == REFUSED) {
                throw new IOException(
                        "a request was refused: " + in.toString(in.readerIndex(), end - in.readerIndex(), UTF_8));
            }
            in.readerIndex(end + 1);
        }
        return acknowledged;
    }

    /** How many of the connection's records are acknowledged once this line is read, or {@link #REFUSED}. */
    private long afterLine(ByteBuf in, int start) {
        byte first = in.getByte(start);
        return switch (wire) {
            case HTTP -> first == '{' ? afterAnswer(in.getByte(start + 2) == 'c') : acknowledged; // {"count" or {"type"
            case BULK -> first == '{' ? afterAnswer(in.getByte(start + "{\"errors\":".length()) == 'f') : acknowledged;
            case TCP -> first == 'o' ? numberAt(in, start + "ok ".length()) : first == 'r' ? acknowledged : REFUSED;
            case REDIS -> first == '$' ? acknowledged : first == '-' ? REFUSED : acknowledged + 1;
        };
    }

    private long afterAnswer(boolean isSuccess) {
        return isSuccess ? acknowledged + work.batch() : REFUSED;
    }

    private static long numberAt(ByteBuf in, int start) {
        long number = 0;
        for (int at = start; in.getByte(at) != ' '; at++) {
            number = number * 10 + in.getByte(at) - '0';
        }
        return number;
    }

    private static String post(String path, String contentType, String body) {
        return "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n"
                .formatted(path, contentType, body.length());
    }

    private static int nextLineEnd(ByteBuf in) {
        return in.indexOf(in.readerIndex(), in.writerIndex(), (byte) '\n');
    }
}
