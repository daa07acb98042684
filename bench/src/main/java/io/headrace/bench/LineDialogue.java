package io.headrace.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.io.IOException;

/** A dialogue in one of the protocols that answer in lines. */
final class LineDialogue implements Dialogue {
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
        String head = wire.requestHead(stream, work);
        String recordHead = wire.recordHead(stream, work);
        String record = recordHead + new String(work.record(connection), US_ASCII) + wire.recordEnd();
        request = (head + record.repeat(work.batch())).getBytes(US_ASCII);
        firstRecordOffset = head.length() + recordHead.length();
        stride = record.length();
    }

    @Override
    public byte[] greeting() {
        return wire.greeting(stream).getBytes(US_ASCII);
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
            acknowledged = wire.acknowledged(acknowledged, in, in.readerIndex(), end, work);
            if (acknowledged == WireProtocol.REFUSED) {
                throw new IOException(
                        "a request was refused: " + in.toString(in.readerIndex(), end - in.readerIndex(), UTF_8));
            }
            in.readerIndex(end + 1);
        }
        return acknowledged;
    }

    private static int nextLineEnd(ByteBuf in) {
        return in.indexOf(in.readerIndex(), in.writerIndex(), (byte) '\n');
    }
}
