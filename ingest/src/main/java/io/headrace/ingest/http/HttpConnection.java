package io.headrace.ingest.http;

import static java.util.Objects.requireNonNull;

import io.headrace.core.block.CommitBuilder;
import io.headrace.core.journal.Journal;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.ingest.ByteBufView;
import io.headrace.ingest.Connection;
import io.headrace.ingest.LoopTools;
import io.headrace.ingest.SourceContext;
import io.headrace.kit.config.Durations;
import io.netty.buffer.ByteBuf;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.Signal;
import java.util.concurrent.CompletableFuture;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** One HTTP connection: gathers each body, submits it, and keeps requests and answers in one order. */
final class HttpConnection extends Connection {
    /** Requests that one connection may have unanswered. Past this it is not read, which bounds what it holds. */
    private static final int MAX_PIPELINED = 256;

    private final BodyReader reader;
    private final AnswerQueue answers;
    private final GrowingBuffer body;
    private final BodyPace pace;
    private final ByteBufView view = new ByteBufView();
    private final Runnable answerTask = this::answer;
    private final Runnable whenSettled = this::onSettled;
    private final String remoteHost = remoteHost();

    /** The request whose body is arriving. Between requests, and while a refused body is skipped, there is none. */
    private @Nullable IngestRequest request;

    /** The newest request, refused or not. */
    private Exchange exchange = new Exchange(channel.eventLoop(), whenSettled);

    /** A request that a worker or a full ring has yet to let through. Later ones wait, to keep their order. */
    private boolean working;

    private @Nullable Exchange heldBack;
    private boolean takesRequests = true;

    HttpConnection(SocketChannel channel, SourceContext source, LoopTools lane, BodyReader reader, Answers encoder) {
        super(channel, source, lane);
        this.reader = reader;
        this.answers = new AnswerQueue(channel, source, encoder);
        this.pace = new BodyPace(source.limits().bodyTimeout(), source.pool());
        this.body = new GrowingBuffer(source.pool());
    }

    @Override
    protected void onOpen(@Nullable HeadraceException refusal) {
        deadline.setIn(source.limits().idleTimeout());
        if (refusal != null) {
            answers.add(exchange);
            refuseAndEnd(refusal);
        }
    }

    @Override
    protected boolean isPaused() {
        return working
                || (heldBack != null && !heldBack.isSettled())
                || (request == null && answers.size() >= MAX_PIPELINED);
    }

    @Override
    protected boolean consume(Object message) {
        if (message instanceof HttpRequest head && takesRequests) {
            begin(head);
        }
        if (message instanceof HttpContent content && request != null) {
            gather(request, content);
        }
        if (message == Signal.END_OF_INPUT) {
            takesRequests = false;
            if (request != null) {
                refuseAndEnd(bodyFault(
                        ErrorCode.BODY_CUT_OFF, "the connection ended before the body did. Send it again, whole."));
            } else {
                answer();
            }
        }
        return true;
    }

    @Override
    protected void onDeadline() {
        if (request != null && !pace.isOverdue()) {
            if (pace.mustMakeWay(body.length())) {
                refuse(new HeadraceException(
                        ErrorCode.OVERLOADED,
                        "This body was trickling in while limits.inFlightBytes was short. Retry, sending it at once."));
            } else {
                deadline.setIn(pace.checkInterval());
            }
        } else if (request != null && channel.isWritable()) {
            String limit = Durations.format(source.limits().bodyTimeout());
            refuseAndEnd(bodyFault(
                    ErrorCode.BODY_TIMEOUT,
                    "the body took over limits.bodyTimeout (" + limit
                            + "). Send smaller requests, or raise the limit."));
        } else if (request == null && answers.size() > 0 && channel.isWritable()) {
            deadline.setIn(source.limits().idleTimeout()); // It is the sender that is waiting for us.
        } else {
            close();
        }
    }

    @Override
    protected void onDrain() {
        takesRequests = false;
        answers.markLast();
        if (answers.size() == 0) {
            closeOnceWritten();
        }
    }

    @Override
    protected void onFault(HeadraceException fault) {
        if (answers.size() == 0) {
            addExchange();
        }
        if (exchange.isUndecided && !working) {
            refuseAndEnd(fault);
        } else {
            onDrain(); // The requests so far get their true answers, and the last says that no more are read.
            answer();
        }
    }

    @Override
    protected void onClosed() {
        request = null;
        body.close();
    }

    private void addExchange() {
        exchange = new Exchange(channel.eventLoop(), whenSettled);
        exchange.isUndecided = true;
        answers.add(exchange);
    }

    private void begin(HttpRequest head) {
        addExchange();
        if (head.decoderResult().isFailure()) {
            refuseAndEnd(malformed(head.decoderResult().cause()));
            return;
        }
        exchange.isHead = head.method().equals(HttpMethod.HEAD);
        exchange.isLast = !HttpUtil.isKeepAlive(head);
        exchange.mustSayKeepAlive = !head.protocolVersion().isKeepAliveDefault();
        takesRequests = !exchange.isLast;
        pace.start();
        deadline.setIn(pace.checkInterval());
        boolean awaitsContinue = HttpUtil.is100ContinueExpected(head);
        try {
            exchange.protocol = reader.protocolOf(head);
            IngestRequest parsed = reader.parse(head, exchange.protocol);
            if (source.isDiskFull()
                    && parsed.idempotencyKey() == null) { // One with a key may be a repeat, which needs no room.
                throw Journal.full();
            }
            if (awaitsContinue) {
                source.pool().requireRoom((int) parsed.declaredLength());
                exchange.owesContinue = true;
                answers.flush();
            }
            request = parsed;
        } catch (HeadraceException refusal) {
            if (awaitsContinue) {
                refuseAndEnd(refusal); // Whether the body will still come is unknown, so nothing after it can be read.
            } else {
                refuse(refusal);
            }
        }
    }

    private void gather(IngestRequest current, HttpContent content) {
        if (content.decoderResult().isFailure()) {
            refuseAndEnd(malformed(content.decoderResult().cause()));
            return;
        }
        ByteBuf piece = content.content();
        UnsafeBuffer bytes = view.of(piece);
        boolean last = content instanceof LastHttpContent;
        int limit = source.limits().maxRequestBytes();
        try {
            if (piece.readableBytes() > limit - body.length()) {
                throw IngestRequest.tooLarge(source.limits(), 0);
            }
            if (last
                    && body.length() == 0
                    && BodyReader.isLight(current, bytes, piece.readerIndex(), piece.writerIndex())) {
                submitLight(current, bytes, piece.readerIndex(), piece.writerIndex());
                return;
            }
            int ceiling = current.declaredLength() < 0 ? limit : (int) current.declaredLength();
            body.append(bytes, piece.readerIndex(), piece.readableBytes(), ceiling);
            if (last && BodyReader.isLight(current, body.bytes(), 0, body.length())) {
                submitLight(current, body.bytes(), 0, body.length());
            } else if (last) {
                submitHeavy(current);
            }
        } catch (HeadraceException refusal) {
            refuse(refusal);
        }
    }

    private void submitLight(IngestRequest current, UnsafeBuffer bytes, int start, int end) {
        CommitBuilder commit = lane.publisher().builder();
        exchange.reply = reader.readLight(current, remoteHost, bytes, start, end, lane, commit);
        endRequest();
        submit(commit);
    }

    private void submitHeavy(IngestRequest current) {
        GrowingBuffer whole = body.move();
        endRequest();
        var unused = CompletableFuture.supplyAsync(() -> reader.readHeavy(current, remoteHost, whole), source.workers())
                .whenCompleteAsync((read, failure) -> guard(() -> afterHeavy(read, failure)), channel.eventLoop());
        working = true;
    }

    private void afterHeavy(BodyReader.Read read, @Nullable Throwable failure) {
        working = false;
        if (failure == null) {
            exchange.reply = read.reply();
            submit(read.commit());
        } else if (failure.getCause() instanceof HeadraceException refusal) {
            refuse(refusal);
        } else {
            fail(failure);
        }
        pump();
    }

    private void submit(CommitBuilder commit) {
        if (!lane.publisher().submit(exchange, commit)) {
            heldBack = exchange;
        }
        exchange.isUndecided = false;
    }

    private void endRequest() {
        request = null;
        exchange.owesContinue = false;
        body.close();
        deadline.setIn(source.limits().idleTimeout());
    }

    /** Refuses the newest request. The rest of its body is skipped, and the connection goes on. */
    private void refuse(HeadraceException refusal) {
        exchange.problem = refusal;
        exchange.isUndecided = false;
        endRequest();
        answer();
    }

    private void refuseAndEnd(HeadraceException refusal) {
        takesRequests = false;
        exchange.isLast = true;
        refuse(refusal);
    }

    private void onSettled() {
        guard(answerTask);
    }

    private void answer() {
        answers.flush();
        if (!takesRequests && answers.size() == 0 && !isFinishing() && channel.isActive()) {
            finishGently();
        }
        pump();
    }

    private HeadraceException bodyFault(ErrorCode code, String causeAndFix) {
        long line = requireNonNull(request).compression() == ContentEncoding.NONE ? BodyReader.lineReached(body) : 1;
        return new HeadraceException(code, "Line " + line + ": " + causeAndFix, line);
    }

    private HeadraceException malformed(Throwable cause) {
        if (cause instanceof HeadraceException refusal) {
            return refusal;
        }
        if (cause instanceof TooLongHttpHeaderException) {
            return RequestAttributes.tooLarge(source.limits().attributeBytes());
        }
        return new HeadraceException(
                ErrorCode.HTTP_MALFORMED,
                "This is not a valid HTTP/1.1 request: " + Names.quote(String.valueOf(cause.getMessage()))
                        + ". Use an HTTP client; bare lines go to a tcp source.");
    }
}
