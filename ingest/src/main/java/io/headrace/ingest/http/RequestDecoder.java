package io.headrace.ingest.http;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.Connection;
import io.headrace.ingest.Transport;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Netty's request decoder, with bounds on what a connection can make it hold. Small requests take many times their
 * bytes once decoded, so it stops while the connection has enough waiting. Large heads draw on a shared allowance.
 */
final class RequestDecoder extends HttpRequestDecoder implements Connection.HoldingDecoder {
    /** What a head may cost without drawing on the allowance: a browser's, with its cookies. */
    private static final int FREE_HEAD_BYTES = 12 << 10;

    /** What a decoded header takes beside its text. */
    private static final int HEADER_OVERHEAD_BYTES = 160;

    /** A request is two or three messages, so this keeps a pipelining sender busy. */
    private static final int MAX_WAITING_MESSAGES = 64;

    private final Connection connection;
    private final Semaphore allowance;
    private @Nullable ChannelHandlerContext context;
    private boolean inHead = true;
    private int headBytes;

    /** Netty keeps its buffer for the longest line, so this is given back only when the connection ends. */
    private int drawnBytes;

    private boolean stalled;
    private boolean refused;
    private final List<Object> heldEvents = new ArrayList<>(0);

    RequestDecoder(HttpDecoderConfig config, Connection connection, Semaphore allowance) {
        super(config);
        this.connection = connection;
        this.allowance = allowance;
    }

    @Override
    public boolean holdsInput() {
        return stalled;
    }

    @Override
    public void resume() {
        ChannelHandlerContext own = requireNonNull(context);
        try {
            if (stalled && !own.isRemoved()) {
                channelRead(own, Unpooled.EMPTY_BUFFER);
            }
        } catch (Exception e) {
            own.fireExceptionCaught(e);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext own, Object message) throws Exception {
        context = own;
        stalled = false;
        super.channelRead(own, message);
        while (!stalled && !heldEvents.isEmpty()) {
            super.userEventTriggered(own, heldEvents.remove(0));
        }
    }

    /** Netty would ask for more bytes after a read that gave no message. */
    @Override
    public void channelReadComplete(ChannelHandlerContext own) throws Exception {
        if (!stalled) {
            super.channelReadComplete(own);
        }
    }

    /** The end of the input must not overtake requests that are still to be decoded. */
    @Override
    public void userEventTriggered(ChannelHandlerContext own, Object event) throws Exception {
        if (stalled && Transport.endsInput(event)) {
            heldEvents.add(event);
        } else {
            super.userEventTriggered(own, event);
        }
    }

    @Override
    protected void decode(ChannelHandlerContext own, ByteBuf in, List<Object> out) throws Exception {
        if (refused) {
            in.skipBytes(in.readableBytes());
            return;
        }
        if (connection.waitingMessages() >= MAX_WAITING_MESSAGES) {
            stalled = true;
            connection.pauseFor(this);
            return;
        }
        int before = in.readableBytes();
        super.decode(own, in, out);
        if (inHead) {
            inHead = out.isEmpty();
            headBytes += inHead ? before - in.readableBytes() : 0;
            draw(headBytes + (inHead ? in.readableBytes() : 0), out);
        }
        if (!out.isEmpty() && out.get(out.size() - 1) instanceof LastHttpContent) {
            inHead = true;
            headBytes = 0;
        }
    }

    @Override
    protected AsciiString splitHeaderName(byte[] line, int start, int length) {
        headBytes += HEADER_OVERHEAD_BYTES;
        return super.splitHeaderName(line, start, length);
    }

    @Override
    protected void handlerRemoved0(ChannelHandlerContext own) throws Exception {
        allowance.release(drawnBytes);
        drawnBytes = 0;
        super.handlerRemoved0(own);
    }

    private void draw(int bytes, List<Object> out) {
        int more = bytes - FREE_HEAD_BYTES - drawnBytes;
        if (more > 0 && allowance.tryAcquire(more)) {
            drawnBytes += more;
        } else if (more > 0) {
            refused = true;
            out.forEach(ReferenceCountUtil::release);
            out.clear();
            HttpMessage failed = createInvalidMessage();
            failed.setDecoderResult(DecoderResult.failure(new HeadraceException(
                    ErrorCode.OVERLOADED,
                    "Too many connections have sent large headers. Retry shortly, or send fewer.")));
            out.add(failed);
        }
    }
}
