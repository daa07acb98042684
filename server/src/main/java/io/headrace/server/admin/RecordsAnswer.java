package io.headrace.server.admin;

import io.headrace.core.journal.JournalReader;
import io.headrace.core.replay.Replay;
import io.headrace.core.replay.ReplayQuery;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Streams a replay to its client. The head waits for the first bytes, so an early failure is still a problem document. */
final class RecordsAnswer extends OutputStream {
    private static final String CONTENT_TYPE = "application/x-ndjson";

    /** Each chunk is a hand-over to the event loop, which at 64 KiB took a third of a replay's time. */
    private static final int CHUNK_BYTES = 256 << 10;

    private final AdminCall call;
    private final ReplayQuery query;
    private final CompressedBody body;

    /** One is filled while the other is sent. They grow as needed. */
    private ByteBuf filling = Unpooled.directBuffer(0);

    private ByteBuf sending = Unpooled.directBuffer(0);

    RecordsAnswer(AdminCall call, ReplayQuery query) {
        this.call = call;
        this.query = query;
        this.body = new CompressedBody(call.headers().get(HttpHeaderNames.ACCEPT_ENCODING, ""), this);
    }

    void send(JournalReader journal, Replay.@Nullable Transform transform) throws IOException {
        try (body;
                Replay replay = new Replay(journal, query, transform, body)) {
            if (!call.method().equals(HttpMethod.HEAD)
                    && !replay.run(query.follow() ? call::isAttended : call::isOpen)) {
                call.abort();
                return;
            }
            call.begin(CONTENT_TYPE, body.encoding());
            if (!call.method().equals(HttpMethod.HEAD)) {
                body.finish();
            }
        } finally {
            filling.release();
            sending.release();
        }
        call.end();
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (filling.readableBytes() + length > CHUNK_BYTES) {
            sendChunk();
        }
        filling.writeBytes(bytes, offset, length);
    }

    /** A follower learns that it is connected even while no record comes. */
    @Override
    public void flush() throws IOException {
        if (query.follow()) {
            call.begin(CONTENT_TYPE, body.encoding());
        }
        sendChunk();
    }

    private void sendChunk() throws IOException {
        if (filling.isReadable()) {
            call.begin(CONTENT_TYPE, body.encoding());
            call.write(filling.retainedDuplicate());
            ByteBuf full = filling;
            filling = sending.clear();
            sending = full;
        }
    }
}
