package io.headrace.broker.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.headrace.broker.fetch.Fetch;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.core.sequencer.Series;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.Connection;
import io.headrace.ingest.LoopTools;
import io.headrace.kit.config.Address;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.socket.SocketChannel;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection. Answers leave in the order of their requests. Produce requests overlap, so that they share syncs, and any
 * other request holds up the next until it is answered.
 */
final class KafkaConnection extends Connection {
    /** What one connection may have waiting for a sync. */
    private static final int MAX_UNSETTLED_BYTES = 4 << 20;

    private static final int MAX_UNANSWERED = 1024;
    private static final long RETRY_MILLIS = 5;

    /** Kafka's default. Clients close an idle connection themselves a little sooner. */
    private static final Duration IDLE_TIME = Duration.ofMinutes(10);

    private final ArrayDeque<CompletableFuture<Answer>> answers = new ArrayDeque<>();
    private final AtomicBoolean isWriteDue = new AtomicBoolean();
    private final Series series = new Series();
    private final Broker broker;
    private final Address advertised;
    private final String host;
    private final Frames frames;
    private final Login login;
    private final FetchCalls fetches;
    private @Nullable Fetch fetch;
    private int unsettledBytes;
    private int unwritten;

    /** Whether the next request must wait for all answers, and whether one has arrived and does. */
    private boolean isBusy;

    private boolean isHeld;
    private boolean isWaiting;
    private boolean isEnding;

    KafkaConnection(SocketChannel channel, Broker broker, LoopTools lane, Address advertised) {
        super(channel, broker.source, lane);
        this.broker = broker;
        this.advertised = advertised;
        this.host = remoteHost();
        this.frames = new Frames(source.pool(), source.limits());
        this.login = new Login(source);
        this.fetches = new FetchCalls(broker);
    }

    @Override
    protected void onOpen(@Nullable HeadraceException refusal) {
        deadline.setIn(login.isStranger() ? source.limits().bodyTimeout() : IDLE_TIME);
        if (refusal != null) {
            cutOff(refusal);
        }
    }

    @Override
    protected boolean isPaused() {
        return isHeld || isWaiting || unsettledBytes >= MAX_UNSETTLED_BYTES || answers.size() >= MAX_UNANSWERED;
    }

    @Override
    protected boolean consume(Object message) {
        if (!(message instanceof ByteBuf input)) {
            onDrain();
            return true;
        }
        isHeld = isBusy && !isEnding;
        try {
            while (input.isReadable() && !isEnding && !isPaused()) {
                boolean isFirstPiece = frames.isBetweenFrames();
                if (frames.read(input, login.isStranger())) {
                    take(frames.frame);
                    frames.clear();
                    isHeld = isBusy && input.isReadable();
                } else if (isFirstPiece) {
                    setDeadline(source.limits().bodyTimeout());
                }
            }
        } catch (HeadraceException refusal) {
            if (refusal.code() == ErrorCode.OVERLOADED) {
                waitForMemory();
            } else {
                cutOff(refusal);
            }
        }
        return isEnding || !input.isReadable();
    }

    @Override
    protected void onDeadline() {
        if (fetch != null) {
            fetch.hurry();
            setDeadline(source.limits().bodyTimeout());
        } else if (!answers.isEmpty() && !login.isStranger()) {
            setDeadline(source.limits().bodyTimeout()); // It is the client that is waiting for us.
        } else {
            if (!frames.isBetweenFrames()) {
                broker.noteCutOff(
                        host,
                        new HeadraceException(
                                ErrorCode.BODY_TIMEOUT,
                                "A request took over limits.bodyTimeout to arrive. Send smaller batches, or raise the limit."));
            }
            close();
        }
    }

    @Override
    protected void onDrain() {
        isEnding = true;
        frames.clear();
        Optional.ofNullable(fetch).ifPresent(Fetch::hurry);
        if (isBusy && fetch == null) { // A join can wait for minutes, and a client repeats any such request safely.
            Optional.ofNullable(answers.pollLast()).ifPresent(KafkaConnection::discard);
            isBusy = false;
        }
        writeSoon();
    }

    @Override
    protected void onFault(HeadraceException fault) {
        onDrain();
    }

    @Override
    protected void onClosed() {
        frames.clear();
        Optional.ofNullable(fetch).ifPresent(Fetch::hurry);
        answers.forEach(KafkaConnection::discard);
        answers.clear();
    }

    private void take(GrowingBuffer frame) {
        ByteBuffer bytes = frame.bytes().byteBuffer().slice(0, frame.length());
        if (login.awaitsBareToken()) {
            boolean isKnown = login.authenticate(Utils.toArray(bytes)).errorCode() == 0;
            expect(
                    completedFuture(Answer.of(isKnown ? Unpooled.copyInt(0) : Unpooled.EMPTY_BUFFER)
                            .asLast(!isKnown)),
                    true);
            return;
        }
        Request request = Request.read(bytes);
        Caller caller = new Caller(request.version(), request.clientId(), host, login.grant(), advertised);
        ApiMessage body = request.body();
        if (request.key() == ApiKeys.PRODUCE) {
            produce(request, caller, frame, bytes.position());
        } else if (body == null) { // The client asks again in a version from this list.
            expect(
                    completedFuture(Answer.of(
                            request.correlationId(),
                            Calls.versions().setErrorCode(Errors.UNSUPPORTED_VERSION.code()),
                            (short) 0)),
                    true);
        } else if (body instanceof FetchRequestData wanted) {
            fetch(request, wanted, caller);
        } else if (body instanceof SaslHandshakeRequestData handshake) {
            expect(completedFuture(request.answer(login.shakeHands(handshake, request.version()))), true);
        } else if (body instanceof SaslAuthenticateRequestData attempt) {
            SaslAuthenticateResponseData result = login.authenticate(attempt.authBytes());
            expect(completedFuture(request.answer(result).asLast(result.errorCode() != 0)), true);
        } else {
            expect(broker.calls.answer(body, caller).thenApply(request::answer), true);
        }
    }

    private void fetch(Request request, FetchRequestData wanted, Caller caller) {
        Fetch started = fetches.start(wanted, caller);
        fetch = started;
        setDeadline(Duration.ofMillis(
                Math.min(wanted.maxWaitMs(), source.limits().bodyTimeout().toMillis())));
        expect(
                started.done().thenApply(done -> fetches.answer(request.correlationId(), done, request.version())),
                true);
    }

    private void produce(Request request, Caller caller, GrowingBuffer frame, int bodyStart) {
        ProduceCall call;
        try {
            call = new ProduceCall(request.correlationId(), caller, frame, bodyStart, broker, series);
        } catch (ApiException e) {
            throw Request.malformed(request.key());
        }
        expect(call.answer, false);
        if (!call.isCompressed()) {
            submit(call);
            return;
        }
        isWaiting = true;
        var unused = CompletableFuture.runAsync(call::decompress, source.workers())
                .whenCompleteAsync(
                        (done, failure) -> guard(() -> {
                            isWaiting = false;
                            if (failure == null) {
                                submit(call);
                            } else {
                                call.release();
                                call.answer.completeExceptionally(failure);
                            }
                            pump();
                        }),
                        channel.eventLoop());
    }

    private void submit(ProduceCall call) {
        try {
            int bytes = call.submit(lane.publisher());
            unsettledBytes += bytes;
            isEnding |= call.endsConnection();
            var unused = call.answer.thenRun(() -> unsettledBytes -= bytes);
        } catch (RuntimeException e) {
            lane.publisher().builder().clear();
            isEnding = true;
            call.answer.completeExceptionally(e);
        }
    }

    private void expect(CompletableFuture<Answer> answer, boolean holdsNext) {
        answers.add(answer);
        isBusy = holdsNext;
        var unused = answer.whenComplete((done, failure) -> writeSoon());
    }

    /** For any thread. The answers that one sync settles leave in one write. */
    private void writeSoon() {
        if (isWriteDue.compareAndSet(false, true)) {
            channel.eventLoop().execute(() -> guard(this::write));
        }
    }

    private void write() {
        isWriteDue.set(false);
        while (!answers.isEmpty() && answers.element().isDone()) {
            CompletableFuture<Answer> next = answers.remove();
            boolean isLast = next.isCompletedExceptionally() || next.join().isLast();
            var unused = next.whenComplete((answer, failure) -> {
                if (failure == null) {
                    send(answer);
                } else {
                    source.countRefusal(source.fault(failure).code());
                }
            });
            if (isLast) {
                isEnding = true;
                onClosed();
            }
        }
        channel.flush();
        if (answers.isEmpty() && !isFinishing() && channel.isActive()) {
            fetch = null;
            isBusy = false;
            isHeld = false;
            if (isEnding) {
                finishGently();
            } else {
                resetDeadline();
            }
        }
        pump();
    }

    private void send(Answer answer) {
        unwritten++;
        answer.pieces().forEach(piece -> {
            var unused = channel.write(piece);
        });
        var unused = channel.write(Unpooled.EMPTY_BUFFER).addListener(written -> {
            answer.release().run();
            unwritten--;
            resetDeadline();
        });
    }

    /** Between requests, a client that leaves an answer unread keeps memory that others need, so it gets less time than an idle one. */
    private void resetDeadline() {
        if (answers.isEmpty() && frames.isBetweenFrames() && !isFinishing() && channel.isActive()) {
            setDeadline(unwritten > 0 ? source.limits().bodyTimeout() : IDLE_TIME);
        }
    }

    /** A stranger's time runs from when it connected. */
    private void setDeadline(Duration delay) {
        if (!login.isStranger()) {
            deadline.setIn(delay);
        }
    }

    private void waitForMemory() {
        isWaiting = true;
        var unused = channel.eventLoop()
                .schedule(
                        () -> guard(() -> {
                            isWaiting = false;
                            pump();
                        }),
                        RETRY_MILLIS,
                        TimeUnit.MILLISECONDS);
    }

    private void cutOff(HeadraceException reason) {
        broker.noteCutOff(host, reason);
        onDrain();
    }

    private static void discard(CompletableFuture<Answer> answer) {
        var unused = answer.thenAccept(unsent -> unsent.release().run());
    }
}
