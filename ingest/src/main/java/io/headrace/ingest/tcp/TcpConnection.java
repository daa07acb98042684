package io.headrace.ingest.tcp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.block.CommitBuilder;
import io.headrace.core.journal.Journal;
import io.headrace.core.sequencer.Claim;
import io.headrace.core.sequencer.Series;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.ByteBufView;
import io.headrace.ingest.Connection;
import io.headrace.ingest.LoopTools;
import io.headrace.ingest.SourceContext;
import io.headrace.kit.config.Durations;
import io.headrace.kit.json.JsonSequence;
import io.headrace.kit.json.Lines;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.socket.SocketChannel;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One TCP connection. A plain sender's only acknowledgement is a clean close, so the socket is set
 * to reset on every other ending, the death of this process included, until its lines are durable.
 */
final class TcpConnection extends Connection {
    private static final Logger LOG = LoggerFactory.getLogger(TcpConnection.class);

    /** What one connection may have waiting for a sync. Enough to keep the disk busy, and a small share of the budget. */
    private static final int MAX_UNSETTLED_BYTES = 4 << 20;

    /** A commit is cut here.  Only a read full of bad lines gets this far. */
    private static final int MAX_COMMIT_BYTES = 512 << 10;

    /** An unfinished line up to this size may wait for ever, as block-buffered senders need, unless memory is scarce. */
    private static final int SHORT_LINE_BYTES = 64 << 10;

    /** A bad line's report takes memory until the sender has read it, so each counts as this many unsettled bytes. */
    private static final int BAD_LINE_BYTES = 8 << 10;

    private static final long RETRY_MILLIS = 5;
    private static final long FULL_DISK_RETRY_MILLIS = 100;

    /** Together within the time that a stop gives connections. */
    private static final int DRAIN_LOOKS = 15;

    private static final long DRAIN_LOOK_MILLIS = 200;

    private final ByteBufView view = new ByteBufView();
    private final LineFramer framer;
    private final LineFramer.LineSink lineSink = this::onLine;
    private final Consumer<LineBatch> whenSettled = this::onSettled;
    private final Series series = new Series();
    private TcpSession session;
    private LineWriter writer;
    private @Nullable Acknowledger acknowledger;
    private @Nullable LineBatch batch;
    private @Nullable LineBatch heldBack;
    private int unsettledBytes;
    private boolean awaitsFirstLine = true;
    private boolean waiting;
    private boolean hasRead;

    /** Once set no more lines are taken, and the connection ends when those it has are settled. */
    private boolean ending;

    private @Nullable HeadraceException error;

    TcpConnection(SocketChannel channel, SourceContext source, LoopTools lane, TcpSession plain) {
        super(channel, source, lane);
        int longest = source.limits().maxRequestBytes();
        this.framer = plain.syslog() == null
                ? new LineFramer(source.pool(), longest)
                : new CountFramer(source.pool(), longest);
        this.session = plain;
        this.writer = new LineWriter(source, lane, plain, remoteHost(), 0);
    }

    @Override
    protected void onOpen(@Nullable HeadraceException refusal) {
        channel.config().setSoLinger(0);
        if (source.tokens().areRequired()) {
            deadline.setIn(source.limits().bodyTimeout());
        }
        if (refusal != null) {
            new Acknowledger(channel).error(refusal);
            source.countRefusal(refusal.code());
            close();
        }
    }

    @Override
    protected boolean isPaused() {
        return waiting || heldBack != null || unsettledBytes >= MAX_UNSETTLED_BYTES;
    }

    @Override
    protected boolean consume(Object message) {
        boolean consumed = false;
        try {
            consumed = message instanceof ByteBuf bytes ? read(bytes) : endInput();
        } catch (HeadraceException shortage) {
            waitFor(shortage.code() == ErrorCode.NO_SPACE ? FULL_DISK_RETRY_MILLIS : RETRY_MILLIS);
        }
        hasRead = true;
        submit();
        finishIfDone();
        return consumed;
    }

    @Override
    protected void onDeadline() {
        if (waiting && source.isDiskFull()) {
            deadline.setIn(source.limits().bodyTimeout()); // It is the sender that is waiting for us.
        } else if (awaitsFirstLine && source.tokens().areRequired()) {
            turnStrangerAway();
            finishIfDone();
        } else if (framer.unfinishedLength() > SHORT_LINE_BYTES
                || (framer.unfinishedLength() > 0 && source.pool().isScarce())) {
            String limit = Durations.format(source.limits().bodyTimeout());
            end(new HeadraceException(
                    ErrorCode.BODY_TIMEOUT,
                    "A line took over limits.bodyTimeout (" + limit + ") to arrive. Reconnect and send it whole."));
            finishIfDone();
        } else if (framer.unfinishedLength() > 0) {
            deadline.setIn(source.limits().bodyTimeout());
        }
    }

    @Override
    protected void onDrain() {
        drain(session.syslog() == null ? 0 : DRAIN_LOOKS);
    }

    /** A syslog sender never sends a message again, so it is read until it closes or falls quiet. */
    private void drain(int looksLeft) {
        if (!ending && looksLeft > 0 && (hasRead || isPaused() || looksLeft == DRAIN_LOOKS)) {
            hasRead = false;
            var unused = channel.eventLoop()
                    .schedule(() -> guard(() -> drain(looksLeft - 1)), DRAIN_LOOK_MILLIS, MILLISECONDS);
            return;
        }
        if (!ending) {
            end(new HeadraceException(ErrorCode.SHUTTING_DOWN, "The server is stopping. Reconnect and resume."));
        }
        finishIfDone();
    }

    @Override
    protected void onFault(HeadraceException fault) {
        writer.abandon();
        batch = null;
        end(fault);
        finishIfDone();
    }

    @Override
    protected void onClosed() {
        framer.discard();
    }

    private boolean read(ByteBuf input) {
        UnsafeBuffer bytes = view.of(input);
        while (input.isReadable() && !ending && !isPaused()) {
            boolean betweenLines = framer.unfinishedLength() == 0;
            input.readerIndex(framer.feed(bytes, input.readerIndex(), input.writerIndex(), lineSink));
            if (betweenLines && framer.unfinishedLength() > 0) {
                deadline.setIn(source.limits().bodyTimeout());
            }
            if (awaitsFirstLine
                    && framer.unfinishedLength() > TcpSession.MAX_HANDSHAKE_BYTES
                    && source.tokens().areRequired()) {
                turnStrangerAway();
            }
            if (lane.publisher().builder().length() >= MAX_COMMIT_BYTES
                    || (batch != null && batch.badLines.size() * BAD_LINE_BYTES >= MAX_COMMIT_BYTES)) {
                submit();
            }
        }
        return ending || !input.isReadable();
    }

    private boolean endInput() {
        if (!ending && framer.unfinishedLength() > 0) {
            framer.finishLine(this::onLastLine);
        }
        ending = true;
        return true;
    }

    /** A named producer will resume, so a line that may be cut off is left for it to send again. */
    private void onLastLine(UnsafeBuffer bytes, int start, int end, long fullLength) {
        if (session.claim() == null || writer.isSurelyWhole(bytes, start, end)) {
            onLine(bytes, start, end, fullLength);
        } else if (JsonSequence.skipBlank(bytes, start, end) < end) {
            end(
                    new HeadraceException(
                            ErrorCode.LINE_CUT_OFF,
                            "The last line has no newline and may be cut off, so it is not stored. Resume, and end it with one."));
        }
    }

    private void onLine(UnsafeBuffer bytes, int start, int end, long fullLength) {
        if (awaitsFirstLine && fullLength <= TcpSession.MAX_HANDSHAKE_BYTES) {
            int textStart = Lines.withoutBom(bytes, start, end);
            String line =
                    bytes.getStringWithoutLengthUtf8(textStart, end - textStart).stripTrailing();
            if (session.syslog() == null && TcpSession.isHandshake(line)) {
                awaitsFirstLine = false;
                shakeHands(line);
                return;
            }
            if (session.isStrayHttp(line)) {
                turnHttpAway();
                return;
            }
        }
        if (awaitsFirstLine && source.tokens().areRequired()) {
            turnStrangerAway();
            return;
        }
        if (!session.acknowledged() && source.isDiskFull()) {
            throw Journal.full(); // A plain sender would not send a refused line again, so it is made to wait.
        }
        awaitsFirstLine = false;
        LineBatch filling = batch != null ? batch : new LineBatch(session, series, whenSettled);
        writer.write(bytes, start, end, fullLength, framer.isCutOff(), filling);
        batch = filling;
    }

    /** Stores nothing, since its headers would be kept as bad lines, credentials and all. */
    private void turnHttpAway() {
        var unused = channel.write(
                ByteBufUtil.writeAscii(channel.alloc(), "HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n"));
        acknowledger = new Acknowledger(channel);
        channel.config().setSoLinger(-1);
        end(new HeadraceException(
                ErrorCode.HANDSHAKE_INVALID, "This port takes bare lines. Send HTTP to an http source."));
    }

    /** The connection is still reset in the end, so that a plain sender does not take its lines for stored. */
    private void turnStrangerAway() {
        awaitsFirstLine = false;
        acknowledger = new Acknowledger(channel);
        end(new HeadraceException(
                ErrorCode.UNAUTHORIZED, "This listener needs a token. Begin with: HEADRACE 1 token=SECRET"));
    }

    private void shakeHands(String line) {
        Acknowledger answers = new Acknowledger(channel);
        acknowledger = answers;
        channel.config().setSoLinger(-1); // This sender goes by what it is told, and a reset could lose that.
        try {
            session = session.after(line, source.tokens());
        } catch (HeadraceException refusal) {
            end(refusal);
            return;
        }
        Claim claim = session.claim();
        if (claim == null) {
            begin(answers, 0, 0);
            return;
        }
        waiting = true;
        lane.publisher()
                .claim(new LineBatch(
                        session,
                        series,
                        granted -> guard(() -> {
                            waiting = false;
                            HeadraceException refusal = granted.refusal();
                            if (refusal == null) {
                                begin(answers, TcpSession.lines(claim.position()), claim.lastSeq());
                            } else {
                                end(refusal);
                            }
                            finishIfDone();
                            pump();
                        })));
    }

    private void begin(Acknowledger answers, long linesStored, long lastSeq) {
        writer = new LineWriter(source, lane, session, remoteHost(), linesStored);
        answers.ready(linesStored, lastSeq);
    }

    private void submit() {
        LineBatch full = batch;
        batch = null;
        if (full == null) {
            writer.abandon();
            return;
        }
        CommitBuilder commit = writer.finish();
        full.bytes = Math.max(commit.length(), CommitBuilder.SCRATCH_BYTES) + full.badLines.size() * BAD_LINE_BYTES;
        unsettledBytes += full.bytes;
        if (!lane.publisher().submit(full, commit)) {
            heldBack = full;
        }
    }

    private void onSettled(LineBatch settled) {
        guard(() -> answer(settled));
    }

    private void answer(LineBatch settled) {
        unsettledBytes -= settled.bytes;
        if (settled == heldBack) {
            heldBack = null;
        }
        HeadraceException refusal = settled.refusal();
        if (refusal != null) {
            end(refusal);
        } else {
            source.countStored(settled);
            settled.badLines.forEach(bad -> source.countRefusal(bad.error().code()));
            if (acknowledger != null) {
                acknowledger.durable(settled);
            }
        }
        finishIfDone();
        pump();
    }

    private void waitFor(long millis) {
        waiting = true;
        Runnable retry = () -> {
            waiting = false;
            finishIfDone();
            pump();
        };
        var unused = channel.eventLoop().schedule(() -> guard(retry), millis, MILLISECONDS);
    }

    private void end(HeadraceException reason) {
        ending = true;
        if (error == null) {
            error = reason;
            source.countRefusal(reason.code());
        }
    }

    private void finishIfDone() {
        if (!ending || unsettledBytes > 0 || waiting || isFinishing() || !channel.isActive()) {
            return;
        }
        framer.discard();
        if (acknowledger != null) {
            if (error != null) {
                acknowledger.error(error);
            }
            if (channel.config().getSoLinger() == 0) {
                close();
            } else {
                finishGently();
            }
        } else if (error == null) {
            channel.config().setSoLinger(-1);
            close();
        } else {
            if (error.code() != ErrorCode.SHUTTING_DOWN) {
                LOG.warn("Source '{}' reset a plain sender at {}: {}", source.id(), remoteHost(), error.getMessage());
            }
            close();
        }
    }
}
