package io.headrace.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.block.BodyParser;
import io.headrace.core.sequencer.Publisher;
import io.headrace.ingest.access.Tls;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.ingest.access.Tokens;
import io.headrace.kit.config.Address;
import io.headrace.kit.record.HeaderMapWriter;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.agrona.CloseHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All of a server's ingest listeners, with the event loops and workers they share. */
public final class Listeners {
    /** A loop that is inside a sync on a stuck disk does nothing that it is asked, and must not hold up a stop. */
    private static final long PATIENCE_MILLIS = 1000;

    /** Long enough for a loop to look at its sockets once more. */
    private static final long ACCEPT_MILLIS = 20;

    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

    final Intake intake;
    final ExecutorService workers;
    final ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);

    final Map<Class<?>, AutoCloseable> shared = new ConcurrentHashMap<>();
    private final ChannelGroup sockets = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final ChannelGroup udpSockets = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final Map<String, DatagramDrops> drops = new LinkedHashMap<>();
    private final Map<EventExecutor, LoopTools> lanes = new HashMap<>();
    private final List<Tls> secured = new ArrayList<>();
    private final EventLoopGroup loops;

    public Listeners(Intake intake) {
        this.intake = intake;
        // Half the cores: the sequencer, the kernel's side of the sync and the workers need the rest.
        int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
        this.loops = Transport.newLoops("ingest", threads);
        this.workers = Executors.newFixedThreadPool(threads, new DefaultThreadFactory("headrace-worker", true));
        for (EventExecutor loop : loops) {
            lanes.put(
                    loop,
                    new LoopTools(
                            // With so few cores, waking the sequencer's thread costs more than its sync would overlap.
                            new Publisher(
                                    intake.ring(), intake.pool(), loop, threads == 1 ? intake.commitHere() : null),
                            new BodyParser(intake.limits().nesting()),
                            new HeaderMapWriter()));
        }
        intake.metrics().gauge("headrace_connections", "Open ingest connections.", connections::size);
    }

    /** Starts a source and returns the address it is bound to. */
    public <C extends ListenerType.Config> Address open(String id, ListenerType<C> type, ListenerType.Config config)
            throws IOException {
        TlsSettings settings = config.tls();
        Tls tls = settings == null ? null : new Tls(id, settings, intake.metrics());
        Optional.ofNullable(tls).ifPresent(secured::add);
        SourceContext source = new SourceContext(id, config.anonymous() ? Tokens.NONE : intake.tokens(), this);
        C own = type.configType().cast(config);
        ListenerType.Acceptor acceptor = type.create(source, own);
        Channel socket = Transport.listen(loops, id, config.listen(), tls, channel -> {
            connections.add(channel);
            acceptor.accept(channel, requireNonNull(lanes.get(channel.eventLoop())));
        });
        sockets.add(socket);
        ListenerType.Datagrams datagrams = type.datagrams(source, own);
        if (datagrams != null) {
            openUdp(id, (InetSocketAddress) socket.localAddress(), datagrams);
        }
        return Transport.boundAddress(socket, config.listen());
    }

    /** For each source that takes UDP, the datagrams that it has dropped, by reason. Call it once all sources are open. */
    public Map<String, Object> droppedDatagrams() {
        Map<String, Object> bySource = new LinkedHashMap<>();
        drops.forEach((id, counts) -> bySource.put(id, counts.totals()));
        return bySource;
    }

    /** Takes no more connections, and gives the open ones this long to be answered. */
    public void drain(Duration patience) {
        // Connections that the kernel has already taken may hold all that their senders will ever send.
        // A busy loop can run the first timer without having looked at its sockets. It always looks between two.
        for (int timer = 0; timer < 2; timer++) {
            lanes.keySet().stream()
                    .map(loop -> loop.schedule(() -> {}, ACCEPT_MILLIS, MILLISECONDS))
                    .toList()
                    .forEach(due -> due.awaitUninterruptibly(PATIENCE_MILLIS));
        }
        sockets.close().awaitUninterruptibly(PATIENCE_MILLIS);
        connections.forEach(channel -> channel.pipeline().fireUserEventTriggered(Connection.Signal.DRAIN));
        udpSockets.forEach(channel -> channel.pipeline().fireUserEventTriggered(Connection.Signal.DRAIN));
        long dueNanos = System.nanoTime() + patience.toNanos();
        for (ChannelGroup group : List.of(connections, udpSockets)) {
            group.newCloseFuture().awaitUninterruptibly(dueNanos - System.nanoTime(), NANOSECONDS);
        }
    }

    /** Cuts every connection off unanswered. */
    public void disconnect() {
        sockets.close().awaitUninterruptibly(PATIENCE_MILLIS);
        connections.close().awaitUninterruptibly(PATIENCE_MILLIS);
        udpSockets.close().awaitUninterruptibly(PATIENCE_MILLIS);
        CloseHelper.quietCloseAll(shared.values());
    }

    /** Ends the threads. Call it once the sequencer has stopped handing answers to them. */
    public void close() {
        secured.forEach(Tls::close);
        workers.shutdown();
        loops.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(2 * PATIENCE_MILLIS);
    }

    private void openUdp(String id, InetSocketAddress address, ListenerType.Datagrams datagrams) throws IOException {
        int asked = Math.toIntExact(datagrams.receiveBuffer().bytes());
        Channel socket = Transport.listenForDatagrams(loops, id, address, asked);
        udpSockets.add(socket);
        int granted = socket.config().getOption(ChannelOption.SO_RCVBUF);
        if (granted < asked) {
            LOG.warn(
                    "Source '{}' got a UDP receive buffer of {} bytes, less than udpBufferBytes, so a burst may be dropped."
                            + " On Linux, run: sysctl -w net.core.rmem_max={}",
                    id,
                    granted,
                    asked);
        }
        DatagramDrops counts = new DatagramDrops(id, address, intake.metrics());
        drops.put(id, counts);
        socket.pipeline()
                .addLast(datagrams.receiver().create(socket, requireNonNull(lanes.get(socket.eventLoop())), counts));
        socket.config().setAutoRead(true);
    }
}
