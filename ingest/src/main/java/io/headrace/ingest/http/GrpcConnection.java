package io.headrace.ingest.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.Connection;
import io.headrace.ingest.LoopTools;
import io.headrace.ingest.SourceContext;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http2.DefaultHttp2GoAwayFrame;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import java.util.function.Function;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** One HTTP/2 connection, which gives each of its streams to a {@link GrpcCall}. The calls are independent, and in no order. */
final class GrpcConnection extends Connection {
    /** The least that HTTP/2 recommends. A client queues its further calls. */
    private static final int MAX_OPEN_CALLS = 100;

    /** Twice what gRPC suggests. Compressed headers cost their sender little, so limits.attributeBytes would be too much. */
    private static final int MAX_HEAD_BYTES = 16 << 10;

    /** Lets a usual batch arrive without a round trip. It costs no memory, since every frame is taken as it comes. */
    private static final int WINDOW_BYTES = 1 << 20;

    /** The opening bytes of HTTP/2's preface, which no other request has. */
    private static final String PREFACE_START = "PRI";

    private final Function<Http2StreamChannel, ChannelHandler> newCall;
    private boolean speaksHttp2;
    private boolean goingAway;
    private int openCalls;

    private GrpcConnection(
            SocketChannel channel,
            SourceContext source,
            LoopTools lane,
            Function<Http2StreamChannel, ChannelHandler> newCall) {
        super(channel, source, lane);
        this.newCall = newCall;
    }

    /** Sets up a new connection's pipeline. */
    static void serve(
            SocketChannel channel,
            SourceContext source,
            LoopTools lane,
            Function<Http2StreamChannel, ChannelHandler> newCall) {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        if (tls != null) {
            SSLParameters parameters = tls.engine().getSSLParameters();
            // HTTP/1.1 is offered only so that its clients can be told where to go.
            parameters.setApplicationProtocols(
                    new String[] {ApplicationProtocolNames.HTTP_2, ApplicationProtocolNames.HTTP_1_1});
            tls.engine().setSSLParameters(parameters);
        }
        GrpcConnection connection = new GrpcConnection(channel, source, lane, newCall);
        channel.pipeline().addLast(connection.new PrefaceDecoder(), connection);
    }

    @Override
    protected void onOpen(@Nullable HeadraceException refusal) {
        deadline.setIn(source.limits().idleTimeout());
        if (refusal != null) {
            source.countRefusal(refusal.code());
            close(); // A gRPC client reports this as UNAVAILABLE, and retries.
        }
    }

    @Override
    protected boolean isPaused() {
        return false;
    }

    /** Only the frames of the connection itself come here, and the codec has already acted on them. */
    @Override
    protected boolean consume(Object message) {
        if (message == Signal.END_OF_INPUT) {
            close();
        }
        return true;
    }

    @Override
    protected void onDeadline() {
        if (openCalls > 0 && channel.isWritable()) {
            deadline.setIn(source.limits().idleTimeout()); // Each call has a deadline of its own.
        } else if (channel.isWritable()) {
            onDrain();
        } else {
            close();
        }
    }

    /** GOAWAY tells the client which calls will still be answered, so that it can repeat the others safely. */
    @Override
    protected void onDrain() {
        if (!speaksHttp2) {
            close();
        } else if (!goingAway) {
            goingAway = true;
            var unused = channel.writeAndFlush(new DefaultHttp2GoAwayFrame(Http2Error.NO_ERROR));
            finishIfDone();
        }
    }

    @Override
    protected void onFault(HeadraceException fault) {
        source.countRefusal(fault.code());
        onDrain();
    }

    @Override
    protected void onClosed() {
        // Netty closes each call's channel, and the call gives back what it holds.
    }

    private void open(Http2StreamChannel stream) {
        openCalls++;
        var unused = stream.closeFuture().addListener(closed -> {
            openCalls--;
            // Later, since the codec may be in the middle of writing the call's last frame.
            channel.eventLoop().execute(this::finishIfDone);
        });
        deadline.setIn(source.limits().idleTimeout());
        stream.pipeline().addLast(newCall.apply(stream));
    }

    private void finishIfDone() {
        if (goingAway && openCalls == 0 && !isFinishing() && channel.isActive()) {
            finishGently();
        }
    }

    private ChannelHandler[] http2() {
        Http2Settings settings = new Http2Settings()
                .maxConcurrentStreams(MAX_OPEN_CALLS)
                .maxHeaderListSize(MAX_HEAD_BYTES)
                .initialWindowSize(WINDOW_BYTES);
        return new ChannelHandler[] {
            Http2FrameCodecBuilder.forServer().initialSettings(settings).build(),
            new Http2MultiplexHandler(new ChannelInitializer<Http2StreamChannel>() {
                @Override
                protected void initChannel(Http2StreamChannel stream) {
                    open(stream);
                }
            }),
            new ClientErrors()
        };
    }

    /** Starts HTTP/2 once the client has, and tells any other client that it has the wrong port. */
    private final class PrefaceDecoder extends ByteToMessageDecoder {
        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            if (isFinishing() || !channel.isActive()) {
                in.skipBytes(in.readableBytes());
            } else if (in.readableBytes() < PREFACE_START.length()) {
                return;
            } else if (in.toString(in.readerIndex(), PREFACE_START.length(), US_ASCII)
                    .equals(PREFACE_START)) {
                speaksHttp2 = true;
                String previous = context.name();
                for (ChannelHandler handler : http2()) {
                    context.pipeline().addAfter(previous, null, handler);
                    previous = context.pipeline().context(handler).name();
                }
                context.pipeline().remove(this);
            } else {
                turnAway();
            }
        }

        private void turnAway() {
            HeadraceException refusal = new HeadraceException(
                    ErrorCode.HTTP_MALFORMED,
                    "This port speaks only gRPC. Set the exporter's protocol to grpc, or send OTLP/HTTP to /v1/logs on an http source.");
            source.countRefusal(refusal.code());
            ByteBuf answer = Unpooled.buffer();
            new Answers(source.journalId()).write(answer, Problems.response(refusal), "Connection: close\r\n", true);
            var unused = channel.write(answer);
            finishGently();
        }
    }

    /** Counts a client's breaches of HTTP/2, which the codec answers itself, so that they are not logged as faults of ours. */
    private final class ClientErrors extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (Http2CodecUtil.getEmbeddedHttp2Exception(cause) == null) {
                context.fireExceptionCaught(cause);
            } else {
                source.countRefusal(ErrorCode.HTTP_MALFORMED);
            }
        }
    }
}
