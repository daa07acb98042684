package io.headrace.ingest.http;

import static java.util.Objects.requireNonNull;

import io.headrace.core.journal.Journal;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.Deadline;
import io.headrace.ingest.LoopTools;
import io.headrace.ingest.SourceContext;
import io.headrace.kit.config.Durations;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.handler.codec.http2.Http2StreamFrame;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC call with one message, which is checked, read and stored as an HTTP request with that message as its body would
 * be. It runs on its connection's event loop, except that a worker decodes the message.
 */
final class GrpcCall extends SimpleChannelInboundHandler<Http2StreamFrame> {
    private enum Phase {
        AWAITS_HEAD,
        GATHERS,
        STORES,
        ENDED
    }

    /** The heap that a call takes beside its headers, and that a header takes beside its text. */
    private static final int CALL_OVERHEAD_BYTES = 2048;

    private static final int HEADER_OVERHEAD_BYTES = 160;

    /** Headers that describe the framing and not the message, beside those whose names start with {@code grpc-}. */
    private static final Set<String> FRAMING = Set.of("te", "content-length", "content-encoding");

    private final Http2StreamChannel stream;
    private final SourceContext source;
    private final LoopTools lane;
    private final BodyReader reader;
    private final Semaphore headAllowance;
    private final GrpcMessage message;
    private final BodyPace pace;
    private final Deadline deadline;
    private final Exchange exchange;
    private @Nullable IngestRequest request;
    private Phase phase = Phase.AWAITS_HEAD;
    private int drawnBytes;

    GrpcCall(
            Http2StreamChannel stream,
            SourceContext source,
            LoopTools lane,
            BodyReader reader,
            Semaphore headAllowance) {
        this.stream = stream;
        this.source = source;
        this.lane = lane;
        this.reader = reader;
        this.headAllowance = headAllowance;
        this.message = new GrpcMessage(source.pool(), source.limits());
        this.pace = new BodyPace(source.limits().bodyTimeout(), source.pool());
        this.deadline = new Deadline(stream.eventLoop());
        this.exchange = new Exchange(stream.eventLoop(), () -> guard(this::answer));
        deadline.whenPassed(() -> guard(this::checkPace));
        deadline.setIn(pace.checkInterval());
        pace.start();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Http2StreamFrame frame) {
        guard(() -> take(frame));
    }

    /** A call that its client cancels is still stored if its message had arrived. */
    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (phase != Phase.STORES) {
            end();
        }
        deadline.cancel();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        boolean isClients = Http2CodecUtil.getEmbeddedHttp2Exception(cause) != null;
        source.countRefusal(
                isClients ? ErrorCode.HTTP_MALFORMED : source.fault(cause).code());
        var unused = stream.close();
    }

    private void take(Http2StreamFrame frame) {
        if (phase == Phase.AWAITS_HEAD && frame instanceof Http2HeadersFrame head) {
            begin(head.headers());
        } else if (phase == Phase.GATHERS && frame instanceof Http2DataFrame data) {
            message.append(data.content());
        }
        boolean isLast = (frame instanceof Http2HeadersFrame head && head.isEndStream())
                || (frame instanceof Http2DataFrame data && data.isEndStream());
        if (isLast && phase == Phase.GATHERS) {
            decode();
        }
    }

    private void begin(Http2Headers headers) {
        HttpRequest head = asHttp1(headers);
        request = reader.parse(head, reader.protocolOf(head));
        if (source.isDiskFull()) {
            throw Journal.full();
        }
        int bytes = CALL_OVERHEAD_BYTES;
        for (Map.Entry<CharSequence, CharSequence> header : headers) {
            bytes += HEADER_OVERHEAD_BYTES
                    + header.getKey().length()
                    + header.getValue().length();
        }
        if (!headAllowance.tryAcquire(bytes)) {
            throw new HeadraceException(ErrorCode.OVERLOADED, "Too many calls are open. Retry shortly.");
        }
        drawnBytes = bytes;
        phase = Phase.GATHERS;
    }

    private static HttpRequest asHttp1(Http2Headers headers) {
        try {
            HttpRequest head = new DefaultHttpRequest(
                    HttpVersion.HTTP_1_1,
                    HttpMethod.valueOf(String.valueOf(headers.method())),
                    String.valueOf(headers.path()));
            for (Map.Entry<CharSequence, CharSequence> header : headers) {
                String name = header.getKey().toString();
                if (name.equals("grpc-encoding")) {
                    head.headers().add(HttpHeaderNames.CONTENT_ENCODING, header.getValue());
                } else if (name.equals(":authority")) {
                    head.headers().add(HttpHeaderNames.HOST, header.getValue());
                } else if (!name.startsWith(":") && !name.startsWith("grpc-") && !FRAMING.contains(name)) {
                    head.headers().add(header.getKey(), header.getValue());
                }
            }
            return head;
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(
                    ErrorCode.HTTP_MALFORMED, "The call's metadata has a character that HTTP forbids. Remove it.");
        }
    }

    private void decode() {
        IngestRequest asked = requireNonNull(request);
        boolean namesEncoding = asked.compression() != ContentEncoding.NONE;
        if (message.isCompressed() && !namesEncoding) {
            throw new HeadraceException(
                    ErrorCode.BAD_COMPRESSION, "The message is marked as compressed. Name its grpc-encoding.");
        }
        if (namesEncoding && !message.isCompressed()) { // A client may leave any one message uncompressed.
            asked.head().headers().remove(HttpHeaderNames.CONTENT_ENCODING);
            asked = reader.parse(asked.head(), asked.protocol());
        }
        IngestRequest parsed = asked;
        String remoteHost = stream.remoteAddress() instanceof InetSocketAddress remote
                ? NetUtil.toAddressString(remote.getAddress())
                : "";
        GrowingBuffer whole = message.takeWhole();
        phase = Phase.STORES;
        deadline.cancel();
        var unused = CompletableFuture.supplyAsync(() -> reader.readHeavy(parsed, remoteHost, whole), source.workers())
                .whenCompleteAsync((read, failure) -> guard(() -> submit(read, failure)), stream.eventLoop());
    }

    /** A full ring holds the commit back. The allowance for open calls bounds how many can wait like that. */
    private void submit(BodyReader.Read read, @Nullable Throwable failure) {
        if (failure == null) {
            exchange.reply = read.reply();
            lane.publisher().submit(exchange, read.commit());
        } else {
            refuse(failure.getCause() instanceof HeadraceException refusal ? refusal : source.fault(failure));
        }
    }

    private void answer() {
        HeadraceException refusal = exchange.refusal();
        if (refusal != null) {
            throw refusal;
        }
        source.countStored(exchange);
        if (exchange.replyFailure != null) {
            throw source.fault(exchange.replyFailure);
        }
        GrpcAnswers.writeMessage(stream, requireNonNull(exchange.response).body());
        end();
    }

    private void checkPace() {
        if (phase == Phase.ENDED) {
            var unused = stream.close();
        } else if (pace.isOverdue()) {
            throw new HeadraceException(
                    ErrorCode.BODY_TIMEOUT,
                    "The message took over limits.bodyTimeout ("
                            + Durations.format(source.limits().bodyTimeout())
                            + "). Export smaller batches, or raise the limit.");
        } else if (pace.mustMakeWay(message.length())) {
            throw new HeadraceException(
                    ErrorCode.OVERLOADED,
                    "This message was trickling in while limits.inFlightBytes was short. Retry, sending it at once.");
        } else {
            deadline.setIn(pace.checkInterval());
        }
    }

    /** Runs one step of the call. Whatever it throws becomes the call's answer. */
    private void guard(Runnable step) {
        try {
            step.run();
        } catch (HeadraceException refusal) {
            refuse(refusal);
        } catch (Throwable e) {
            refuse(source.fault(e));
        }
    }

    /** The rest of the message is skipped rather than reset, since a client that is still sending could miss the status. */
    private void refuse(HeadraceException refusal) {
        source.countRefusal(refusal.code());
        GrpcAnswers.writeRefusal(stream, refusal);
        end();
    }

    /** The stream closes once the client has ended its side and taken the answer. A client that does neither is cut off. */
    private void end() {
        phase = Phase.ENDED;
        request = null;
        message.close();
        headAllowance.release(drawnBytes);
        drawnBytes = 0;
        if (stream.isActive()) {
            deadline.setIn(source.limits().bodyTimeout());
        }
    }
}
