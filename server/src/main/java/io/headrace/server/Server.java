package io.headrace.server;

import io.headrace.core.Engine;
import io.headrace.core.config.Component;
import io.headrace.core.journal.Journal;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.Secret;
import io.headrace.engine.io.Disk;
import io.headrace.engine.source.SourceType;
import io.headrace.ingest.Intake;
import io.headrace.ingest.ListenerType;
import io.headrace.ingest.Listeners;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.kit.Threads;
import io.headrace.kit.config.Address;
import io.headrace.server.admin.AdminListener;
import io.headrace.server.admin.Observer;
import io.headrace.server.admin.PageGuard;
import io.headrace.server.admin.Routes;
import io.headrace.server.admin.Served;
import io.headrace.server.config.ServerConfig;
import io.headrace.storage.ChronicleJournal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server: an engine and its listeners. It never exits the JVM. */
public final class Server implements AutoCloseable {
    /** How long open requests get at a stop. */
    private static final Duration DRAIN = Duration.ofSeconds(5);

    /** How long a stop waits for a finish that it has cut short. The flows have had their own time by then. */
    private static final Duration CUT_FINISH = Duration.ofSeconds(5);

    private static final int OWN_TOKEN_BYTES = 24;
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    private final ServerConfig config;
    private final Reloader reloader;
    private final Map<String, Address> addresses = new LinkedHashMap<>();
    private final Engine engine;
    private final Listeners listeners;
    private final AdminListener admin;
    private final Observer observer;

    /** For commands on this machine, which read it from the data folder. */
    private final Secret ownToken;

    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();
    private final Thread finisher = Threads.daemon("headrace-finish", this::finish);

    private volatile boolean listening;
    private volatile boolean closed;
    private boolean areListenersStopped;

    private Server(ServerConfig config, Engine engine) {
        this.config = config;
        this.engine = engine;

        ownToken = Secret.parse(
                config.tokens().isEmpty() ? "-" : HexFormat.of().formatHex(SecureRandom.getSeed(OWN_TOKEN_BYTES)));
        reloader = new Reloader(config, engine, ownToken);
        listeners = new Listeners(new Intake(
                engine.ring,
                engine.pool,
                config.limits(),
                engine.metrics,
                engine.journal.id(),
                reloader.obeyed,
                reloader.senderTokens,
                engine.journal::isFull,
                engine.sequencer::tryCommitHere,
                engine.replies,
                engine::consumers));
        Status status = new Status(config, engine, reloader::warning);
        observer = new Observer(engine, reloader::current);
        Served served = new Served(
                this::whyUnready,
                engine.metrics,
                () -> status.document(whyUnready().isEmpty(), addresses, listeners.droppedDatagrams()),
                reloader::current,
                reloader::reload,
                engine.reader(),
                engine.flows(),
                engine.replicas,
                engine.erasing(),
                engine.consumers(),
                engine.clock,
                observer,
                reloader.adminTokens);
        PageGuard pages = new PageGuard(config.admin().listen(), config.admin().hosts());
        admin = new AdminListener(
                new Routes(pages, reloader.adminTokens, DirectMemory.mostReplays(), served), config.limits());
    }

    /** Recovers the journal and binds every listener. Flows wait for {@link #startFlows}. */
    public static Server start(ServerConfig config, Disk disk, InstantSource clock) throws IOException {
        Server server = new Server(config, openEngine(config, disk, clock));
        try {
            server.listen();
            return server;
        } catch (IOException | RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /** An engine for this config, with no listener. */
    public static Engine openEngine(ServerConfig config, Disk disk, InstantSource clock) throws IOException {
        Engine.EngineSettings setup = new Engine.EngineSettings(
                config.data(),
                config.limits(),
                DirectMemory.forBodies(config.limits()),
                DirectMemory.forFlows(config.limits()),
                config.journal().durability(),
                config.sources(),
                config.flows(),
                config.partitionRules());
        return Engine.open(
                setup,
                (state, steady) -> ChronicleJournal.open(
                        config.data(), config.journal(), config.retainedStreams(), disk, state, steady),
                disk,
                clock);
    }

    public void startFlows() {
        engine.serve();
        reloader.open();
        var unused = engine.finishRequest.thenRun(finisher::start);
    }

    /** Lets the server be reloaded. Each reload takes its config from the loader. */
    public void reloadWith(Supplier<ServerConfig> loader) {
        reloader.loadWith(loader);
    }

    /** Says what has changed, or throws a {@link HeadraceException} having changed nothing. */
    public Map<String, Object> reload() throws IOException {
        return reloader.reload();
    }

    public Engine engine() {
        return engine;
    }

    /** Each listener's bound address, by id. */
    public Map<String, Address> addresses() {
        return Collections.unmodifiableMap(addresses);
    }

    /** Completes if the journal fails. Nothing is acknowledged from then on, and the server must be closed. */
    public CompletableFuture<Throwable> failure() {
        return engine.failure;
    }

    /**
     * Completes once a {@code finish} target has ended the run, with whether every flow delivered all its records. The server
     * must still be closed. It is cancelled if the server is closed first.
     */
    public CompletableFuture<Boolean> finished() {
        return finished;
    }

    /** Answers the requests that are under way and finishes the flows' files, each for a bounded time. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        finished.cancel(false);
        reloader.close();
        stopListeners();
        admin.close();
        observer.close();
        try (engine) {
            if (finisher.isAlive()) {
                engine.stopFlows();
                Threads.join(finisher, CUT_FINISH);
            }
            AdminFile.delete(config.data());
        } finally {
            listeners.close();
        }
    }

    /** Runs on a thread of its own. The admin listener stays open, so that the status shows the flows as they drain. */
    private void finish() {
        boolean isDrained = false;
        try {
            LOG.info("Finishing the run, because a record has reached {}", engine.finishRequest.join());
            synchronized (reloader) { // Waits for a reload that is under way, which could start a source.
                reloader.close();
            }
            stopListeners();
            isDrained = !closed && engine.finish();
        } finally {
            finished.complete(isDrained);
        }
    }

    private void stopListeners() {
        synchronized (listeners) {
            listening = false;
            if (!areListenersStopped) {
                areListenersStopped = true;
                if (!failure().isDone()) {
                    listeners.drain(DRAIN);
                }
                listeners.disconnect();
            }
        }
    }

    private Optional<HeadraceException> whyUnready() {
        if (!listening || failure().isDone()) {
            return Optional.of(
                    new HeadraceException(ErrorCode.SHUTTING_DOWN, "The server is not taking writes. Retry shortly."));
        }
        return engine.journal.isFull() ? Optional.of(Journal.full()) : Optional.empty();
    }

    private void listen() throws IOException {
        for (Map.Entry<String, Component<SourceType<?>>> source :
                config.sources().entrySet()) {
            if (source.getValue().type() instanceof ListenerType<?> type) {
                addresses.put(source.getKey(), listeners.open(source.getKey(), type, (ListenerType.Config)
                        source.getValue().config()));
            }
        }
        addresses.put(
                ServerConfig.ADMIN_ID, config.admin().listen()); // Only its value changes once admin can read the map.
        TlsSettings tls = config.admin().tls();
        Address bound = admin.open(ServerConfig.ADMIN_ID, config.admin().listen(), tls, engine.metrics);
        addresses.put(ServerConfig.ADMIN_ID, bound);
        announce(bound, admin.followCertificate(renewed -> announce(bound, List.of(renewed))));
        listening = true;
    }

    private void announce(Address bound, List<X509Certificate> certificates) {
        try {
            new AdminFile(bound, ownToken, certificates).write(config.data());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
