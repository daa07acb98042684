package io.headrace.server.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.core.block.BlockCursor;
import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.IdempotencyKey;
import io.headrace.core.erase.EraseRequest;
import io.headrace.core.erase.Erasing;
import io.headrace.core.flow.FlowJournal;
import io.headrace.core.flow.FlowResources;
import io.headrace.core.flow.Flows;
import io.headrace.core.flow.History;
import io.headrace.core.flow.Services;
import io.headrace.core.flow.TableBoard;
import io.headrace.core.journal.Durability;
import io.headrace.core.journal.Journal;
import io.headrace.core.journal.JournalState;
import io.headrace.core.journal.SteadyClock;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.sequencer.IngestRing;
import io.headrace.core.sequencer.Ledger;
import io.headrace.core.sequencer.Publisher;
import io.headrace.core.sequencer.Sequencer;
import io.headrace.core.sequencer.Submission;
import io.headrace.core.targets.Replies;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.record.PayloadKind;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.record.HeaderMapWriter;
import io.headrace.server.config.ServerConfig;
import io.headrace.storage.ChronicleJournal;
import io.headrace.storage.Retention;
import java.io.DataInput;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One run of a server's real sequencer, journal, retention and flows. Nothing in it moves unless it is stepped, and a
 * flow's commits are sequenced on the flow's own thread, so that a seed always gives the same calls to the disk.
 */
final class Life implements AutoCloseable {
    final SteadyClock clock;
    final ChronicleJournal journal;

    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
    private final BufferPool pool = new BufferPool(64 << 20);
    private final ServerConfig config;
    private final Flaw flaw;
    private final Sequencer sequencer;
    private final Publisher publisher;
    private final Retention retention;
    private final Services services;
    private final InlineExecutor flowThread = new InlineExecutor(this::step);
    private Flows flows;
    private Erasing erasing;
    private boolean disturbed;

    /** Runs each task at once, and then an action unless it was that action that gave the task. */
    private static final class InlineExecutor extends ScheduledThreadPoolExecutor {
        private final Runnable afterwards;
        private boolean busy;

        InlineExecutor(Runnable afterwards) {
            super(0);
            this.afterwards = afterwards;
        }

        @Override
        public void execute(Runnable task) {
            task.run();
            if (!busy) {
                busy = true;
                afterwards.run();
                busy = false;
            }
        }
    }

    Life(
            ServerConfig config,
            SimulatedDisk disk,
            InstantSource wall,
            LongSupplier monotonicNanos,
            int workers,
            Flaw flaw)
            throws IOException {
        this.config = config;
        this.flaw = flaw;
        clock = new SteadyClock(wall, monotonicNanos);
        InstantSource time = flaw == Flaw.CLOCK_FOLLOWED_BLINDLY ? wall : clock;
        Ledger ledger = new Ledger(config.limits());
        journal = ChronicleJournal.open(
                config.data(),
                config.journal(),
                config.streams(),
                disk,
                flaw == Flaw.CHECKPOINT_LEFT_UNREAD ? forgetful(ledger) : ledger,
                time);
        clock.resume(journal.storedMicros());
        retention = journal.retention();
        IngestRing ring = new IngestRing();
        Metrics metrics = new Metrics();
        History history = new History(journal.reader(), ledger, journal.reader().id());
        sequencer = new Sequencer(ring, pool, watched(journal), ledger, Durability.FSYNC, time, metrics);
        publisher = new Publisher(ring, pool, new InlineExecutor(() -> {}));
        // For a flow, time passes with the records that it writes, so when it commits does not depend on its threads.
        LongAdder written = metrics.counter("headrace_flow_records_total", "", "flow", "land", "target", "out");
        FlowJournal flowJournal = new FlowJournal(ring, pool, ledger, failure, flowThread);
        services = new Services(
                flowJournal,
                history,
                config.limits(),
                metrics,
                disk,
                config.data(),
                time,
                () -> written.sum() * 300_000_000,
                new FlowResources(history, workers, config.limits().flowBytes().bytes(), metrics),
                new Replies(),
                new TableBoard(flowJournal, metrics),
                new CompletableFuture<>());
        disk.onFailure = this::disturb;
    }

    boolean hasFailed() {
        return failure.isDone();
    }

    /** Puts a request in the ring. It is answered when its sender would be. */
    void submit(String key, List<String> values, Consumer<Submission> whenAnswered) {
        CommitBuilder commit = new CommitBuilder(pool);
        commit.beginBatch("in", "sim", new HeaderMapWriter());
        values.forEach(
                value -> commit.add(PayloadKind.JSON, new UnsafeBuffer(value.getBytes(UTF_8)), 0, value.length()));
        commit.key(IdempotencyKey.of("in", key, new UnsafeBuffer(), 0, 0));
        publisher.submit(
                new Submission(null) {
                    @Override
                    protected void onSettled() {
                        whenAnswered.accept(this);
                    }
                },
                commit);
    }

    void step() {
        try {
            if (!hasFailed()) {
                sequencer.doWork();
            }
        } catch (Exception e) {
            failure.complete(e);
        }
    }

    /** Has the flow deliver what there is. It gives up at the first fault, rather than wait to try again. */
    boolean deliver() throws IOException {
        disturbed = false;
        openFlows();
        boolean isDone = flows.drain(false);
        assertThat(isDone || disturbed)
                .as("a flow that met no fault gets to the end: %s", flows.status())
                .isTrue();
        assertThat(flows.status().toString()).doesNotContain("warning");
        return isDone && !disturbed;
    }

    /** Erases the record with this id from the input stream, and all that was made from it. */
    void erase(int id) throws IOException {
        openFlows();
        erasing.run(new EraseRequest(Condition.parse("${record:value('/id') == " + id + "}"), Set.of("in"), true));
    }

    /** Does what a server does before its flows run. Returns false if a fault has left an erase unfinished. */
    boolean openFlows() throws IOException {
        flows = null;
        flows = new Flows(config.flows(), services);
        erasing = new Erasing(journal, flows, services);
        if (flaw != Flaw.ERASE_NOT_RESUMED) {
            erasing.resume();
        }
        boolean isFinished = erasing.warning().isEmpty();
        if (!isFinished) {
            assertThat(erasing.warning()).containsAnyOf("(simulated)", "disk is full", "journal has failed");
            disturbed = true;
        }
        return isFinished;
    }

    void sweep() throws IOException {
        if (flows == null) {
            openFlows();
        }
        retention.sweep(flaw == Flaw.RETENTION_IGNORES_FLOWS ? stretch -> List.of() : flows.holds(), clock);
    }

    @Override
    public void close() throws IOException {
        services.resources().close();
        journal.close();
        pool.close();
        if (hasFailed()) {
            assertThat(failure.join()).as("only a fault stops the journal").hasMessageContaining("(simulated)");
        }
    }

    private void disturb() {
        disturbed = true;
        if (flows != null && Thread.currentThread().getName().startsWith("headrace-flow")) {
            flows.shutDown(Duration.ZERO);
        }
    }

    /** Notices refusals, which a flow would otherwise wait out. */
    private Journal watched(Journal real) {
        return (Journal) Proxy.newProxyInstance(
                Journal.class.getClassLoader(), new Class<?>[] {Journal.class}, (proxy, method, arguments) -> {
                    try {
                        Object result = method.invoke(real, arguments);
                        if (result instanceof HeadraceException) {
                            disturb();
                        }
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private static JournalState forgetful(Ledger ledger) {
        return new JournalState() {
            @Override
            public Map<String, Long> growth() {
                return ledger.growth();
            }

            @Override
            public Snapshot snapshot() {
                return ledger.snapshot();
            }

            @Override
            public void load(DataInput in, int version, long lastSeq) {}

            @Override
            public void catchUp(BlockCursor blocks) throws IOException {
                ledger.catchUp(blocks);
            }
        };
    }
}
