package io.headrace.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.ingest.access.Tokens;
import io.headrace.ingest.http.Problems;
import io.headrace.kit.Suggestions;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One admin request and the way to answer it. Its methods block until the client takes the bytes, so a worker calls them. */
final class AdminCall {
    private final SocketChannel channel;
    private final Duration patience;
    private final HttpRequest request;
    private final boolean chunked;
    private final boolean keepAlive;
    private ChannelFuture lastWrite;
    private boolean begun;

    AdminCall(SocketChannel channel, HttpRequest request, Duration patience) {
        this.channel = channel;
        this.patience = patience;
        this.request = request; // Only the head may be read: Netty releases the body.
        this.chunked = request.protocolVersion().isKeepAliveDefault();
        this.keepAlive = request.decoderResult().isSuccess() && chunked && HttpUtil.isKeepAlive(request);
        this.lastWrite = channel.newSucceededFuture();
    }

    HttpMethod method() {
        return request.method();
    }

    HttpHeaders headers() {
        return request.headers();
    }

    String token() {
        return Tokens.presentedIn(request);
    }

    /** Refuses a call that is no POST, or that has a parameter which is not known. A mistyped dryRun must not change anything. */
    void requireAction(String ifNotPost, Set<String> given, List<String> known) {
        if (!method().equals(HttpMethod.POST)) {
            throw new HeadraceException(ErrorCode.METHOD_NOT_ALLOWED, ifNotPost);
        }
        for (String name : given) {
            if (!known.contains(name)) {
                throw new HeadraceException(
                        ErrorCode.BAD_PARAMETER,
                        Names.quote(name) + " is not a parameter. " + Suggestions.advice(name, known));
            }
        }
    }

    void answer(Map<String, Object> document) throws IOException {
        answer(HttpResponseStatus.OK, "application/json", Documents.write(document) + "\n");
    }

    /** The decoded path and parameters. */
    QueryStringDecoder target() {
        if (!request.decoderResult().isSuccess()) {
            throw new HeadraceException(
                    ErrorCode.HTTP_MALFORMED, "This is not a valid HTTP/1.1 request. Use an HTTP client.");
        }
        // Netty would drop the parameters past a limit in silence. The length of the request line bounds them.
        QueryStringDecoder target = new QueryStringDecoder(request.uri(), UTF_8, true, Integer.MAX_VALUE, true);
        try {
            target.path();
            target.parameters();
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER, "The URL has a bad escape. Write a percent sign as %25.");
        }
        return target;
    }

    /** Whether the client is still there. One that has half-closed cannot be told from one that has gone. */
    boolean isAttended() {
        return channel.isActive() && !channel.isInputShutdown();
    }

    boolean isOpen() {
        return channel.isActive();
    }

    void answer(HttpResponseStatus status, String contentType, String body) throws IOException {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body.getBytes(UTF_8)));
        HttpUtil.setContentLength(response, response.content().readableBytes());
        if (status.equals(HttpResponseStatus.SERVICE_UNAVAILABLE)) {
            response.headers().set(HttpHeaderNames.RETRY_AFTER, Problems.RETRY_AFTER_SECONDS);
        } else if (status.equals(HttpResponseStatus.UNAUTHORIZED)) {
            response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, Problems.CHALLENGE);
        } else if (status.equals(HttpResponseStatus.METHOD_NOT_ALLOWED)) {
            String uri = request.uri();
            boolean isAction = uri.startsWith(FlowRoutes.PREFIX)
                    || uri.startsWith(TableRoutes.PREFIX)
                    || uri.startsWith(GroupRoutes.PREFIX)
                    || uri.startsWith(GroupRoutes.CURSORS)
                    || uri.startsWith(Routes.RELOAD);
            response.headers().set(HttpHeaderNames.ALLOW, isAction ? "POST" : "GET, HEAD");
        }
        sendHead(response, contentType);
        finish();
    }

    /** Starts a streamed answer, unless it has been started. {@code encoding} is empty for one that is not compressed. */
    void begin(String contentType, String encoding) throws IOException {
        if (!begun) {
            HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
            HttpUtil.setTransferEncodingChunked(head, chunked);
            if (!encoding.isEmpty()) {
                head.headers().set(HttpHeaderNames.CONTENT_ENCODING, encoding);
            }
            sendHead(head, contentType);
        }
    }

    /** Takes over the chunk, and returns once the previous chunk has been sent. */
    void write(ByteBuf chunk) throws IOException {
        ChannelFuture before = lastWrite;
        lastWrite = channel.writeAndFlush(new DefaultHttpContent(chunk));
        await(before);
    }

    void end() throws IOException {
        lastWrite = channel.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT);
        finish();
    }

    /** Answers with the problem or, if the answer has begun, aborts it. */
    void refuse(HeadraceException problem) {
        refuse(Problems.status(problem.code()), problem);
    }

    void refuse(HttpResponseStatus status, HeadraceException problem) {
        try {
            if (!begun) {
                answer(status, Problems.CONTENT_TYPE, Problems.document(status, problem));
                return;
            }
            awaitLastWrite();
            abort();
        } catch (IOException gone) {
            abort();
        }
    }

    /** Ends the connection without the last chunk. An unchunked answer can only be marked as cut off by a reset. */
    void abort() {
        if (channel.isActive()) {
            if (!chunked) {
                channel.config().setSoLinger(0);
            }
            var unused = channel.close();
        }
    }

    private void sendHead(HttpResponse head, String contentType) throws IOException {
        begun = true;
        head.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, contentType)
                .set("x-content-type-options", "nosniff")
                .set("content-security-policy", Assets.POLICY)
                .set(HttpHeaderNames.CACHE_CONTROL, "no-store");
        HttpUtil.setKeepAlive(head, keepAlive);
        lastWrite = channel.writeAndFlush(head);
        awaitLastWrite();
    }

    private void finish() throws IOException {
        awaitLastWrite();
        if (!keepAlive) {
            channel.close().awaitUninterruptibly();
        }
    }

    private void awaitLastWrite() throws IOException {
        await(lastWrite);
    }

    private void await(ChannelFuture write) throws IOException {
        if (!write.awaitUninterruptibly(patience.toMillis()) || !write.isSuccess()) {
            throw new ClosedChannelException();
        }
    }
}
