package io.headrace.core;

import static java.util.Objects.requireNonNull;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.Component;
import io.headrace.core.config.FlowConfig;
import io.headrace.core.consumer.Arrivals;
import io.headrace.core.consumer.Consumers;
import io.headrace.core.consumer.PartitionRule;
import io.headrace.core.erase.Erasing;
import io.headrace.core.flow.FlowJournal;
import io.headrace.core.flow.FlowResources;
import io.headrace.core.flow.Flows;
import io.headrace.core.flow.History;
import io.headrace.core.flow.Services;
import io.headrace.core.flow.TableBoard;
import io.headrace.core.journal.Durability;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.journal.JournalStore;
import io.headrace.core.journal.SteadyClock;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.sequencer.IngestRing;
import io.headrace.core.sequencer.Ledger;
import io.headrace.core.sequencer.Sequencer;
import io.headrace.core.sequencer.SequencerThread;
import io.headrace.core.source.Poller;
import io.headrace.core.targets.Replies;
import io.headrace.engine.Limits;
import io.headrace.engine.io.Disk;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.PollingType;
import io.headrace.engine.source.SourceType;
import io.headrace.kit.Threads;
import io.headrace.kit.config.Durations;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running journal with its sequencer, flows and polling sources. A server adds listeners to it. The engine never exits the JVM. */
public final class Engine implements AutoCloseable {
    /** How long flows get to finish their files at a stop. The next start finishes any that are left. */
    private static final Duration FINISH = Duration.ofSeconds(20);

    private static final Duration LAST_SYNC = Duration.ofSeconds(3);
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    /**
     * What an engine runs.
     *
     * @param data the folder for the flows' own files
     * @param bodyBytes the most off-heap memory to lend to records in flight
     * @param flowBytes the flows' budget of off-heap memory
     * @param sources all sources by id, of which the engine runs the polling ones
     */
    public record EngineSettings(
            Path data,
            Limits limits,
            long bodyBytes,
            long flowBytes,
            Durability durability,
            Map<String, Component<SourceType<?>>> sources,
            Map<String, FlowConfig> flows,
            List<PartitionRule> partitions) {}

    public final Metrics metrics = new Metrics();
    public final IngestRing ring = new IngestRing();
    public final Replies replies = new Replies();
    public final CompletableFuture<Throwable> failure = new CompletableFuture<>();

    /** Completes, on a flow's thread, with the name of the first {@code finish} target that a record reaches. */
    public final CompletableFuture<String> finishRequest = new CompletableFuture<>();

    public final Map<String, Poller> pollers = new ConcurrentSkipListMap<>();
    public final Ledger ledger;
    public final BufferPool pool;
    public final JournalStore journal;
    public final SteadyClock clock;
    public final SequencerThread sequencer;
    public final Replicas replicas;

    private final FlowJournal flowJournal;
    private final Services services;
    private final Map<String, Poller> ended = new HashMap<>();
    private final List<String> sourceOrder;

    /** Retention and rewriting both change closed segments, so they take turns on one thread. */
    private final ScheduledThreadPoolExecutor upkeep =
            new ScheduledThreadPoolExecutor(1, task -> Threads.daemon("journal-upkeep", task));

    private final Compaction compaction;
    private final Arrivals arrivals;
    private @Nullable Consumers consumers;
    private @Nullable Flows flows;
    private @Nullable Erasing erasing;
    private @Nullable Sweeper sweeper;
    private volatile boolean isServing;

    private Engine(EngineSettings setup, JournalStore.Opener opener, Disk disk, InstantSource wall) throws IOException {
        clock = new SteadyClock(wall, System::nanoTime);
        ledger = new Ledger(setup.limits());
        journal = opener.open(ledger, clock);
        clock.resume(journal.storedMicros());
        pool = new BufferPool(setup.bodyBytes());
        flowJournal = new FlowJournal(ring, pool, ledger, failure);
        History history = new History(journal.reader(), ledger, journal.id());
        FlowResources resources =
                new FlowResources(history, Runtime.getRuntime().availableProcessors(), setup.flowBytes(), metrics);
        Sequencer steps = new Sequencer(ring, pool, journal, ledger, setup.durability(), clock, metrics);
        history.beginEpoch(steps.epoch());
        arrivals = new Arrivals(ledger);
        steps.whenDurable(seq -> {
            resources.onDurable(seq);
            arrivals.onDurable();
        });
        sequencer = new SequencerThread(steps, failure::complete);
        compaction = new Compaction(journal.rewriter(), steps::writtenBytes, metrics);
        upkeep.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        services = new Services(
                flowJournal,
                history,
                setup.limits(),
                metrics,
                disk,
                setup.data(),
                clock,
                System::nanoTime,
                resources,
                replies,
                new TableBoard(flowJournal, metrics),
                finishRequest);
        replicas = new Replicas(this, services.tables());
        sourceOrder = List.copyOf(setup.sources().keySet());
    }

    /** Recovers the journal, matches the flows to it, and finishes an erase that was cut off. No flow runs yet. */
    public static Engine open(EngineSettings setup, JournalStore.Opener opener, Disk disk, InstantSource clock)
            throws IOException {
        Engine engine = new Engine(setup, opener, disk, clock);
        try {
            engine.consumers =
                    new Consumers(setup.partitions(), engine.services, engine.ledger, engine.reader(), engine.arrivals);
            engine.flows = new Flows(setup.flows(), engine.services);
            engine.erasing = new Erasing(engine.journal, engine.flows, engine.services);
            engine.erasing.resume();
            setup.sources().forEach((id, source) -> {
                if (source.type() instanceof PollingType) {
                    engine.pollers.put(id, new Poller(id, source, engine.services));
                }
            });
            JournalStore.Pruner pruner = engine.journal.pruner();
            if (pruner != null) {
                engine.sweeper = new Sweeper(
                        pruner, engine.consumers.holdsBeside(engine.flows.holds()), engine.clock, engine.metrics);
            }
            return engine;
        } catch (IOException | RuntimeException e) {
            engine.close();
            throw e;
        }
    }

    public Flows flows() {
        return requireNonNull(flows);
    }

    public Consumers consumers() {
        return requireNonNull(consumers);
    }

    public Erasing erasing() {
        return requireNonNull(erasing);
    }

    /** Runs the flows, the polling sources, retention and rewriting until the engine is closed. */
    public void serve() {
        isServing = true;
        flows().serve();
        pollers.values().forEach(Poller::start);
        Optional.ofNullable(sweeper).ifPresent(retention -> retention.start(upkeep));
        compaction.start(upkeep);
        var unused = upkeep.scheduleWithFixedDelay(erasing()::retry, 1, 1, TimeUnit.MINUTES);
    }

    /** Reads each polling source to its current end, drains every flow, then runs rewriting and retention. Returns whether all finished. */
    public boolean drain() {
        return drain(false);
    }

    /** With {@code closesWindows}, the stages also close the windows that are open at the end. */
    public boolean drain(boolean closesWindows) {
        Set<String> failed = new HashSet<>();
        for (String id : sourceOrder) {
            if (!Optional.ofNullable(pollers.get(id)).map(Poller::drain).orElse(true)) {
                failed.add(id);
            }
        }
        boolean all = flows().drain(closesWindows);
        // A replica may have asked for a table to be loaded again.
        for (List<String> asked = askedSources(failed); !asked.isEmpty(); asked = askedSources(failed)) {
            asked.stream()
                    .filter(id -> !requireNonNull(pollers.get(id)).drain())
                    .forEach(failed::add);
            all = flows().drain(closesWindows);
        }
        compaction.drain();
        if (sweeper != null) {
            sweeper.sweep();
            compaction.drain(); // Takes out the streams that the sweep has found expired.
        }
        return areTablesSound() && all && failed.isEmpty();
    }

    /** Ends a serving engine's work: stops the polling sources, and drains every flow. Returns whether all got to the end. */
    public boolean finish() {
        isServing = false;
        pollers.values().forEach(source -> source.stop(Duration.ZERO));
        pollers.values().forEach(source -> source.stop(FINISH));
        boolean all = flows().finish();
        return areTablesSound() && all;
    }

    /** Logs what is wrong with any replica's tables. */
    private boolean areTablesSound() {
        List<String> troubles = services.tables().troubles();
        troubles.forEach(LOG::error);
        return troubles.isEmpty();
    }

    boolean isServing() {
        return isServing;
    }

    private List<String> askedSources(Set<String> except) {
        return pollers.entrySet().stream()
                .filter(source -> source.getValue().audited().isPresent()
                        && services.tables().hasRequests(source.getKey()))
                .map(Map.Entry::getKey)
                .filter(id -> !except.contains(id))
                .toList();
    }

    /** Ends the polling sources whose ids are {@code changed}, and starts again those that {@code sources} still has. */
    public void reloadSources(Map<String, Component<SourceType<?>>> sources, Set<String> changed) {
        for (String id : changed) {
            Optional.ofNullable(pollers.remove(id)).ifPresent(old -> ended.put(id, old));
            Poller earlier = ended.get(id);
            Component<?> source = sources.get(id);
            services.tables().forgetSource(id);
            if (source == null) {
                requireNonNull(earlier).stop(LAST_SYNC);
                metrics.forget("source", id);
            } else {
                Poller next = new Poller(id, source, services);
                pollers.put(id, next);
                if (earlier == null) {
                    next.start();
                } else {
                    next.takeOverFrom(earlier);
                }
            }
        }
    }

    /** Stores records, and returns the first one's sequence once they are on disk. */
    public long append(RecordBatch records) throws IOException {
        return flowJournal.append(records);
    }

    public JournalReader reader() {
        return journal.reader();
    }

    /** What an operator should know about the journal, by subject. */
    public Map<String, Object> warnings() {
        List<String> stalled = pollers.entrySet().stream()
                .filter(source -> source.getValue().status().containsKey("reason"))
                .map(Map.Entry::getKey)
                .toList();
        Map<String, Object> warnings = Documents.object(
                "disk",
                journal.isFull()
                        ? "It is full, so senders are refused. Free some space; writing then resumes by itself."
                        : "",
                "retention",
                sweeper == null ? "" : sweeper.warning(),
                "compression",
                compaction.warning(),
                "erase",
                erasing().warning(),
                "errors",
                sweeper == null ? "" : sweeper.errorsWarning(),
                "clock",
                clock.warning(),
                "flows",
                flows().warning(),
                "tables",
                String.join("\n", services.tables().troubles()),
                "sources",
                stalled.isEmpty()
                        ? ""
                        : "Not reading: " + String.join(", ", stalled) + ". The reasons are under sources.");
        warnings.values().removeIf(""::equals);
        return warnings;
    }

    /** Stops the polling sources and has the flows finish their output, for a bounded time. */
    public void stopFlows() {
        isServing = false;
        pollers.values().forEach(source -> source.stop(LAST_SYNC));
        if (flows != null && !flows.shutDown(FINISH)) {
            LOG.warn(
                    "A flow was still finishing its output after {}. The next start finishes it.",
                    Durations.format(FINISH));
        }
    }

    @Override
    public void close() throws IOException {
        endUpkeep();
        journal.stopWaiting();
        stopFlows();
        boolean stopped = sequencer.stop(LAST_SYNC);
        flowJournal.close();
        services.resources().close();
        if (stopped) { // Otherwise the disk is stuck, and the sequencer is still using the journal and the pool.
            journal.close();
            pool.close();
        }
    }

    /** Waits for a running sweep or step, because the lock on the data folder is about to be released. */
    private void endUpkeep() {
        upkeep.shutdown();
        try {
            upkeep.awaitTermination(10, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
