package io.headrace.server.admin;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.metrics.Metrics;
import io.headrace.engine.Limits;
import io.headrace.ingest.Transport;
import io.headrace.ingest.access.Tls;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.kit.config.Address;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The admin socket, with its event loop and the threads that answer its requests. */
public final class AdminListener {
    private static final int MAX_REQUEST_LINE_BYTES = 16 << 10;
    private static final int MAX_BODY_BYTES = 64 << 10;

    /** Threads beyond the replays' share, so that probes are answered however many followers there are. */
    private static final int SPARE_THREADS = 64;

    /** Far more than operators and their tools open. One more is closed at once. */
    private static final int MAX_CONNECTIONS = 1024;

    private final EventLoopGroup loop = Transport.newLoops("admin", 1);
    private final ExecutorService workers = new ThreadPoolExecutor(
            0,
            Routes.MAX_REPLAYS + SPARE_THREADS,
            30,
            SECONDS,
            new SynchronousQueue<>(),
            new DefaultThreadFactory("headrace-admin-worker", true));
    private final ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final Routes routes;
    private @Nullable Tls tls;
    private final Limits limits;

    public AdminListener(Routes routes, Limits limits) {
        this.routes = routes;
        this.limits = limits;
    }

    /** Binds, and returns the address it got. */
    public Address open(String id, Address address, @Nullable TlsSettings settings, Metrics metrics)
            throws IOException {
        tls = settings == null ? null : new Tls(id, settings, metrics);
        HttpDecoderConfig decoding = new HttpDecoderConfig().setMaxInitialLineLength(MAX_REQUEST_LINE_BYTES);
        Channel socket = Transport.listen(loop, id, address, tls, channel -> {
            connections.add(channel);
            channel.pipeline()
                    .addLast(
                            new HttpServerCodec(decoding),
                            new HttpObjectAggregator(MAX_BODY_BYTES),
                            new AdminConnection(channel, routes, workers, limits.idleTimeout()));
            if (connections.size() > MAX_CONNECTIONS) {
                var unused = channel.close();
            }
        });
        return Transport.boundAddress(socket, address);
    }

    /** Returns the certificate in use, if there is one, and has an action told of each later one. */
    public List<X509Certificate> followCertificate(Consumer<X509Certificate> action) {
        return tls == null ? List.of() : List.of(tls.follow(action));
    }

    /** Cuts off every connection. A replay under way is aborted, so its reader cannot take it for complete. */
    public void close() {
        Optional.ofNullable(tls).ifPresent(Tls::close);
        workers.shutdown();
        loop.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly();
    }
}
