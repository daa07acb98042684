package io.headrace.ingest.tcp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.block.CommitBuilder;
import io.headrace.core.sequencer.Series;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.ByteBufView;
import io.headrace.ingest.Connection;
import io.headrace.ingest.DatagramDrops;
import io.headrace.ingest.DatagramDrops.Reason;
import io.headrace.ingest.LoopTools;
import io.headrace.ingest.SourceContext;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.DatagramPacket;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * A syslog source's UDP socket, where each datagram is one message. Datagrams gather in one commit while the commit
 * before it is being synced. UDP cannot slow a sender down, so the socket is always read, and a datagram that finds no
 * room is dropped and counted. Only the socket's event loop may use it.
 */
final class SyslogDatagrams extends SimpleChannelInboundHandler<DatagramPacket> {
    /** A commit of this size is submitted without waiting for the one before it. It just fits one of the pool's sizes. */
    private static final int MAX_COMMIT_BYTES = 250 << 10;

    /** What may wait for a sync: about 60,000 ordinary messages. With a small byte budget, an eighth of that budget. */
    private static final int MAX_UNSETTLED_BYTES = 16 << 20;

    /** At a stop, the socket is read until it has been quiet for one look. Together within the time that a stop gives it. */
    private static final int DRAIN_LOOKS = 60;

    private static final long DRAIN_LOOK_MILLIS = 50;

    private final ByteBufView view = new ByteBufView();
    private final Channel socket;
    private final SourceContext source;
    private final LoopTools lane;
    private final TcpSession session;
    private final DatagramDrops drops;
    private final long maxUnsettledBytes;

    /** Not the lane's, since it stays open while the loop serves other sockets. */
    private CommitBuilder commit;

    private LineBatch batch;

    /** The writer for the sender of the open commit's last datagram. */
    private @Nullable LineWriter writer;

    private @Nullable InetAddress sender;
    private @Nullable LineBatch heldBack;
    private long received;
    private long unsettledBytes;
    private boolean ending;

    SyslogDatagrams(Channel socket, SourceContext source, LoopTools lane, TcpSession session, DatagramDrops drops) {
        this.socket = socket;
        this.source = source;
        this.lane = lane;
        this.session = session;
        this.drops = drops;
        this.maxUnsettledBytes =
                Math.min(MAX_UNSETTLED_BYTES, source.limits().inFlightBytes().bytes() / 8);
        this.commit = new CommitBuilder(source.pool());
        this.batch = newBatch();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, DatagramPacket datagram) {
        if (datagram.content().readableBytes() > source.limits().maxRequestBytes()) {
            drops.count(Reason.OVERSIZED, 1);
        } else if (source.isDiskFull()) {
            drops.count(Reason.JOURNAL_FULL, 1);
        } else if (unsettledBytes + commit.length() >= maxUnsettledBytes || commit.length() >= MAX_COMMIT_BYTES) {
            drops.count(Reason.OVERLOADED, 1);
        } else {
            add(datagram.sender().getAddress(), datagram.content());
        }
        received++;
        if (commit.length() >= MAX_COMMIT_BYTES) {
            submitIfDue();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        submitIfDue();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event == Connection.Signal.DRAIN) {
            drain(DRAIN_LOOKS, -1);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        drops.count(Reason.FAILED, commit.count());
        commit.clear();
    }

    /** The socket stays open, since the fault is one datagram's or one read's. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        source.countRefusal(source.fault(cause).code());
    }

    private void add(InetAddress from, ByteBuf message) {
        try {
            if (writer == null || !from.equals(sender)) {
                sender = from;
                writer = new LineWriter(source, lane, () -> commit, session, NetUtil.toAddressString(from), received);
            }
            writer.write(
                    view.of(message),
                    message.readerIndex(),
                    message.writerIndex(),
                    message.readableBytes(),
                    false,
                    batch);
            batch.badLines.forEach(bad -> source.countRefusal(bad.error().code()));
            batch.badLines.clear(); // Nobody can be told of them.
        } catch (HeadraceException shortage) {
            drops.count(Reason.of(shortage.code()), 1);
        } catch (RuntimeException | Error e) {
            drops.count(Reason.FAILED, 1);
            throw e;
        }
    }

    private void submitIfDue() {
        if (commit.count() == 0 || heldBack != null || (unsettledBytes > 0 && commit.length() < MAX_COMMIT_BYTES)) {
            return;
        }
        LineBatch full = batch;
        full.bytes = commit.length();
        full.records = commit.count();
        unsettledBytes += full.bytes;
        batch = newBatch();
        writer = null;
        if (!lane.publisher().submit(full, commit)) {
            heldBack = full;
            commit = new CommitBuilder(source.pool());
        }
    }

    /** Each is a series of its own, since a refused commit is no reason to refuse the next. */
    private LineBatch newBatch() {
        return new LineBatch(session, new Series(), this::onSettled);
    }

    private void onSettled(LineBatch settled) {
        unsettledBytes -= settled.bytes;
        if (settled == heldBack) {
            heldBack = null;
        }
        HeadraceException refusal = settled.refusal();
        if (refusal == null) {
            source.countStored(settled);
        } else {
            source.countRefusal(refusal.code());
            drops.count(Reason.of(refusal.code()), settled.records);
        }
        submitIfDue();
        closeIfDone();
    }

    private void drain(int looksLeft, long receivedAtLastLook) {
        if (looksLeft > 0 && received != receivedAtLastLook) {
            long receivedNow = received;
            var unused = socket.eventLoop()
                    .schedule(() -> drain(looksLeft - 1, receivedNow), DRAIN_LOOK_MILLIS, MILLISECONDS);
        } else {
            ending = true;
            socket.config().setAutoRead(false);
            closeIfDone();
        }
    }

    private void closeIfDone() {
        if (ending && unsettledBytes == 0) {
            var unused = socket.close();
        }
    }
}
