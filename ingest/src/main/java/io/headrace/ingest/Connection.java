package io.headrace.ingest;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeadraceException;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.NetUtil;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The life that HTTP and TCP connections share: input is taken in order, and waits in a backlog
 * while the connection is paused. Netty delivers what it has already read even after reading is
 * switched off, so the backlog holds at most one read, or a socket buffer when the peer has closed.
 */
public abstract class Connection extends ChannelInboundHandlerAdapter {
    /** Events that are not data. */
    public enum Signal {
        /** The sender has half-closed. It comes in order, after the data. */
        END_OF_INPUT,
        /** The server is stopping. */
        DRAIN
    }

    /** A decoder ahead of the connection, which holds bytes back while enough messages are waiting. */
    public interface HoldingDecoder {
        boolean holdsInput();

        /** Decodes some more of what it holds. */
        void resume();
    }

    private static final Duration LINGER = Duration.ofSeconds(2);

    protected final SocketChannel channel;
    protected final SourceContext source;
    protected final LoopTools lane;
    protected final Deadline deadline;

    private final ArrayDeque<Object> backlog = new ArrayDeque<>();
    private @Nullable HoldingDecoder stalled;
    private boolean resuming;
    private boolean opened;
    private boolean pumping;
    private boolean inputEnded;
    private boolean finishing;
    private boolean failed;

    protected Connection(SocketChannel channel, SourceContext source, LoopTools lane) {
        this.channel = channel;
        this.source = source;
        this.lane = lane;
        this.deadline = new Deadline(channel.eventLoop());
    }

    /** Called once, with the reason if the connection is one too many. */
    protected abstract void onOpen(@Nullable HeadraceException refusal);

    /** Whether input must wait. Call {@link #pump} when that may have changed. */
    protected abstract boolean isPaused();

    /** Takes a message or {@link Signal#END_OF_INPUT}. Returns false to be offered the rest of it again after a pause. */
    protected abstract boolean consume(Object message);

    protected abstract void onDeadline();

    protected abstract void onDrain();

    /** Tells the sender of a fault of ours, after the answers that it is owed, and ends the connection. */
    protected abstract void onFault(HeadraceException fault);

    /** Gives back whatever the connection holds. */
    protected abstract void onClosed();

    public final int waitingMessages() {
        return backlog.size();
    }

    /** Reads nothing more until this decoder has been resumed and holds no input. */
    public final void pauseFor(HoldingDecoder decoder) {
        stalled = decoder;
        channel.config().setAutoRead(false);
    }

    /** The sender's IP address. */
    protected final String remoteHost() {
        InetSocketAddress remote = channel.remoteAddress();
        return remote == null ? "" : NetUtil.toAddressString(remote.getAddress());
    }

    /** Works through the backlog, and reads on only if it is clear. A sender that reads no answers is not read either. */
    protected final void pump() {
        if (pumping) {
            return;
        }
        pumping = true;
        try {
            while (!backlog.isEmpty() && mayRead()) {
                Object message = backlog.remove();
                boolean consumed = true;
                try {
                    consumed = finishing || consume(message);
                } finally {
                    if (consumed || !channel.isActive()) {
                        ReferenceCountUtil.release(message);
                    } else {
                        backlog.addFirst(message);
                    }
                }
            }
        } catch (Throwable e) {
            fail(e);
        } finally {
            pumping = false;
        }
        boolean wantsMore = backlog.isEmpty() && mayRead();
        if (wantsMore && stalled != null && !resuming) {
            resuming = true;
            channel.eventLoop()
                    .execute(() -> guard(this::resumeDecoder)); // Later, since the decoder may be what called this.
        }
        channel.config().setAutoRead(wantsMore && stalled == null);
    }

    protected final void close() {
        var unused = channel.close();
    }

    protected final void closeOnceWritten() {
        var unused = channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }

    /**
     * Ends the connection after what has been written. Our side closes first and the sender gets a moment
     * to follow, because closing with its bytes unread would reset our last answers away.
     */
    protected final void finishGently() {
        finishing = true;
        deadline.setIn(source.limits().idleTimeout());
        deadline.whenPassed(this::close);
        if (inputEnded) {
            closeOnceWritten();
            return;
        }
        var unused = channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> {
            if (written.isSuccess()) {
                shutDownOutput();
                deadline.setIn(LINGER);
            }
        });
    }

    /** Whether {@link #finishGently} has been called. Input is dropped from then on. */
    protected final boolean isFinishing() {
        return finishing;
    }

    /** For a fault of ours. Only if the sender cannot be told of it either is the connection just closed. */
    protected final void fail(Throwable cause) {
        lane.publisher().builder().clear(); // It is the lane's: another connection must not find our records in it.
        HeadraceException fault = source.fault(cause);
        if (failed || finishing) {
            close();
            return;
        }
        failed = true;
        guard(() -> {
            onFault(fault);
            deadline.whenPassed(this::close); // The fault may have lost an answer that the connection is waiting for.
            deadline.setIn(source.limits().idleTimeout());
        });
    }

    /** Runs a task that Netty's pipeline did not call, so that its failure reaches this sender and no other. */
    protected final void guard(Runnable task) {
        try {
            task.run();
        } catch (Throwable e) {
            fail(e);
        }
    }

    @Override
    public final void channelActive(ChannelHandlerContext context) {
        deadline.whenPassed(() -> guard(this::onDeadline));
        if (channel.pipeline().get(SslHandler.class) == null) {
            open();
        }
    }

    @Override
    public final void channelRead(ChannelHandlerContext context, Object message) {
        backlog.add(message);
        pump();
    }

    @Override
    public final void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslHandshakeCompletionEvent handshake && handshake.isSuccess()) {
            open();
        } else if (!opened && (Transport.endsInput(event) || event == Signal.DRAIN)) {
            close();
        } else if (Transport.endsInput(event) && !inputEnded) {
            inputEnded = true;
            if (finishing) {
                closeOnceWritten();
            }
            channelRead(context, Signal.END_OF_INPUT);
        } else if (event == Signal.DRAIN) {
            onDrain();
        }
    }

    @Override
    public final void channelWritabilityChanged(ChannelHandlerContext context) {
        pump();
    }

    @Override
    public final void channelInactive(ChannelHandlerContext context) {
        deadline.cancel();
        backlog.forEach(ReferenceCountUtil::release);
        backlog.clear();
        onClosed();
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException || cause.getCause() instanceof SSLException) {
            close(); // The peer reset the connection or broke its TLS, which is its own business.

        } else {
            fail(cause);
        }
    }

    private void open() {
        if (!opened) {
            opened = true;
            onOpen(source.connectionRefusal());
        }
    }

    private void resumeDecoder() {
        HoldingDecoder decoder = requireNonNull(stalled);
        decoder.resume();
        stalled = decoder.holdsInput() ? decoder : null;
        resuming = false;
        pump();
    }

    private void shutDownOutput() {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        ChannelFuture notified = tls == null ? channel.newSucceededFuture() : tls.closeOutbound();
        var unused = notified.addListener(sent -> {
            var unusedToo = channel.shutdownOutput();
        });
    }

    private boolean mayRead() {
        return channel.isActive() && (channel.isWritable() || channel.isOutputShutdown()) && !isPaused();
    }
}
