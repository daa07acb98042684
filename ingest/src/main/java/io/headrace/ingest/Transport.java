package io.headrace.ingest;

import io.headrace.ingest.access.Tls;
import io.headrace.kit.config.Address;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Native epoll where it is present, NIO elsewhere. */
public final class Transport {
    private static final boolean EPOLL = Epoll.isAvailable();

    /** UDP's length field has 16 bits, so a read of this size never cuts a datagram short. */
    private static final int MAX_DATAGRAM_BYTES = 64 << 10;

    /** About a millisecond of parsing, after which the loop's other sockets get their turn. */
    private static final int DATAGRAMS_PER_TURN = 256;

    private Transport() {}

    public static String name() {
        return EPOLL ? "epoll" : "nio";
    }

    public static EventLoopGroup newLoops(String name, int threads) {
        return new MultiThreadIoEventLoopGroup(
                threads,
                new DefaultThreadFactory("headrace-" + name, true),
                EPOLL ? EpollHandler.factory() : NioIoHandler.newFactory());
    }

    public static Class<? extends SocketChannel> clientChannel() {
        return EPOLL ? EpollSocketChannel.class : NioSocketChannel.class;
    }

    /** Binds a listener whose connections are each set up by {@code setUp}. They stay open after a half-close. */
    public static Channel listen(
            EventLoopGroup loops, String id, Address address, @Nullable Tls tls, Consumer<SocketChannel> setUp)
            throws IOException {
        InetSocketAddress socket = new InetSocketAddress(address.host(), address.port());
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(EPOLL ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        if (tls != null) {
                            tls.secure(channel);
                        }
                        setUp.accept(channel);
                    }
                })
                .bind(socket)
                .awaitUninterruptibly();
        return requireBound(bound, id, address.toString(), socket);
    }

    /** Binds a UDP socket to a TCP listener's address. It reads nothing until its auto-read is switched on. */
    static Channel listenForDatagrams(EventLoopGroup loops, String id, InetSocketAddress socket, int receiveBufferBytes)
            throws IOException {
        ChannelFuture bound = new Bootstrap()
                .group(loops)
                .channel(EPOLL ? EpollDatagramChannel.class : NioDatagramChannel.class)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.SO_RCVBUF, receiveBufferBytes)
                .handler(new ChannelInboundHandlerAdapter())
                .bind(socket)
                .awaitUninterruptibly();
        Channel channel = requireBound(bound, id, NetUtil.toSocketAddressString(socket) + " for UDP", socket);
        channel.config()
                .setRecvByteBufAllocator(
                        new FixedRecvByteBufAllocator(MAX_DATAGRAM_BYTES).maxMessagesPerRead(DATAGRAMS_PER_TURN));
        return channel;
    }

    private static Channel requireBound(ChannelFuture bound, String id, String address, InetSocketAddress socket)
            throws IOException {
        if (!bound.isSuccess()) {
            String cause = socket.isUnresolved()
                    ? "unknown host"
                    : String.valueOf(bound.cause().getMessage());
            throw new IOException(
                    "Listener '%s' cannot bind %s (%s). Stop what is using that address, or choose another; port 0 picks a free one."
                            .formatted(id, address, cause.replaceFirst("^bind\\(\\.\\.\\) failed[^:]*: ", "")),
                    bound.cause());
        }
        return bound.channel();
    }

    /** Whether an event says that the peer will send no more. Under TLS there can be two. */
    public static boolean endsInput(Object event) {
        return event instanceof ChannelInputShutdownEvent
                || (event instanceof SslCloseCompletionEvent closed && closed.isSuccess());
    }

    /** The address a listener got, with the host as it was asked for. */
    public static Address boundAddress(Channel listener, Address asked) {
        InetSocketAddress bound = (InetSocketAddress) listener.localAddress();
        String host =
                bound.getAddress().isAnyLocalAddress() ? asked.host() : NetUtil.toAddressString(bound.getAddress());
        return new Address(host, bound.getPort());
    }
}
