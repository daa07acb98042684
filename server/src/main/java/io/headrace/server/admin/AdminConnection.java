package io.headrace.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.Deadline;
import io.headrace.ingest.Transport;
import io.headrace.ingest.http.Problems;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import javax.net.ssl.SSLException;

/** One admin connection: hands its requests to a worker one at a time, so that answers keep their order. */
final class AdminConnection extends SimpleChannelInboundHandler<FullHttpRequest> {
    /** No real client pipelines this many reads. One that does is cut off. */
    private static final int MAX_WAITING = 128;

    private final ArrayDeque<AdminCall> waiting = new ArrayDeque<>();
    private final SocketChannel channel;
    private final Routes routes;
    private final Executor workers;
    private final Duration patience;
    private final Deadline idle;
    private boolean busy;
    private boolean inputEnded;

    AdminConnection(SocketChannel channel, Routes routes, Executor workers, Duration patience) {
        this.channel = channel;
        this.routes = routes;
        this.workers = workers;
        this.patience = patience;
        this.idle = new Deadline(channel.eventLoop());
        idle.whenPassed(this::close);
        idle.setIn(patience);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        if (waiting.size() == MAX_WAITING) {
            close();
            return;
        }
        waiting.add(new AdminCall(channel, request, patience));
        serveNext();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (Transport.endsInput(event)) {
            inputEnded = true;
            serveNext();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        idle.cancel();
        waiting.clear();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException
                || cause instanceof PrematureChannelClosureException
                || cause.getCause() instanceof SSLException) {
            close(); // The peer reset the connection, cut its request off or broke its TLS.
        } else {
            turnAway(Routes.fault(cause));
        }
    }

    private void serveNext() {
        if (busy) {
            return;
        }
        AdminCall call = waiting.poll();
        if (call == null) {
            idle.setIn(inputEnded ? Duration.ZERO : patience);
            return;
        }
        idle.clear();
        try {
            workers.execute(() -> serve(call));
            busy = true;
        } catch (RejectedExecutionException full) {
            turnAway(new HeadraceException(
                    ErrorCode.OVERLOADED, "The admin listener has no thread free for this request. Retry shortly."));
        }
    }

    private void serve(AdminCall call) {
        try {
            routes.answer(call);
        } finally {
            if (channel.isActive()) {
                channel.eventLoop().execute(() -> {
                    busy = false;
                    serveNext();
                });
            }
        }
    }

    /** Answers from the event loop, and closes. An answer that a worker has under way can only be cut off. */
    private void turnAway(HeadraceException problem) {
        if (busy) {
            close();
            return;
        }
        busy = true;
        HttpResponseStatus status = Problems.status(problem.code());
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(Problems.document(status, problem), UTF_8));
        response.headers().set(HttpHeaderNames.CONTENT_TYPE, Problems.CONTENT_TYPE);
        if (problem.code() == ErrorCode.OVERLOADED) {
            response.headers().set(HttpHeaderNames.RETRY_AFTER, Problems.RETRY_AFTER_SECONDS);
        }
        HttpUtil.setContentLength(response, response.content().readableBytes());
        HttpUtil.setKeepAlive(response, false);
        idle.setIn(patience);
        var unused = channel.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }

    private void close() {
        var unused = channel.close();
    }
}
