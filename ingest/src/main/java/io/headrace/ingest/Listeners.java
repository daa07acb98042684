package io.headrace.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.block.BodyParser;
import io.headrace.core.sequencer.Publisher;
import io.headrace.ingest.access.Tls;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.ingest.access.Tokens;
import io.headrace.kit.config.Address;
import io.headrace.kit.record.HeaderMapWriter;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** All of a server's ingest listeners, with the event loops and workers they share. */
public final class Listeners {
    /** A loop that is inside a sync on a stuck disk does nothing that it is asked, and must not hold up a stop. */
    private static final long PATIENCE_MILLIS = 1000;

    /** Long enough for a loop to look at its sockets once more. */
    private static final long ACCEPT_MILLIS = 20;

    final Intake intake;
    final ExecutorService workers;
    final ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);

    private final ChannelGroup sockets = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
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
        ListenerType.Acceptor acceptor = type.create(
                new SourceContext(id, config.anonymous() ? Tokens.NONE : intake.tokens(), this),
                type.configType().cast(config));
        Channel socket = Transport.listen(loops, id, config.listen(), tls, channel -> {
            connections.add(channel);
            acceptor.accept(channel, requireNonNull(lanes.get(channel.eventLoop())));
        });
        sockets.add(socket);
        return Transport.boundAddress(socket, config.listen());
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
        connections.newCloseFuture().awaitUninterruptibly(patience.toMillis());
    }

    /** Cuts every connection off unanswered. */
    public void disconnect() {
        sockets.close().awaitUninterruptibly(PATIENCE_MILLIS);
        connections.close().awaitUninterruptibly(PATIENCE_MILLIS);
    }

    /** Ends the threads. Call it once the sequencer has stopped handing answers to them. */
    public void close() {
        secured.forEach(Tls::close);
        workers.shutdown();
        loops.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(2 * PATIENCE_MILLIS);
    }
}
