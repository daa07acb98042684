package io.headrace.core.flow;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.MaxLag;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.flow.FlowReport.FlowPhase;
import io.headrace.core.journal.Holds;
import io.headrace.core.journal.SeqSet;
import io.headrace.core.state.StageStates;
import io.headrace.core.state.StatePurge;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.flow.Target;
import io.headrace.kit.Io;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One flow of the config, and what an operator can do to it. Safe for any thread. */
public final class Flow {
    /** How long a command waits for the flow to finish its files. */
    private static final Duration PATIENCE = Duration.ofSeconds(50);

    /** At the end of a run, a flow that commits nothing for this long is stopped and drained from its stored position. */
    private static final Duration CATCH_UP_PATIENCE = Duration.ofSeconds(3);

    private static final Duration CATCH_UP_LOOK = Duration.ofMillis(10);

    private final FlowConfig config;
    private final Services services;
    private final FlowReport report;
    private final CrashMarks marks;
    private final ExpiringErrors expiring;
    private final FlowGate gate;
    private final Backlogs backlogs;
    private final Set<String> stateStreams;
    private volatile FlowState state;
    private volatile @Nullable Supervisor supervisor;

    /** Whether the flow should run unless paused. False in a server that was opened only to carry out a command. */
    private volatile boolean serving;

    /** Whether a reload has replaced or removed this flow. */
    private boolean retired;

    private boolean isAtGate;

    Flow(FlowConfig config, FlowState state, Services services, FlowReport report, FlowGate gate, Backlogs backlogs) {
        this.config = config;
        this.state = state;
        this.services = services;
        this.report = report;
        this.gate = gate;
        this.backlogs = backlogs;
        this.marks = new CrashMarks(services.dataFolder(), state.key());
        this.stateStreams = config.targets().isEmpty() ? Set.of() : state.stateStreams(config);
        if (isStateful()) {
            report.state.export(services.metrics());
        }
        this.expiring = new ExpiringErrors(services, report);
        services.metrics()
                .gauge(
                        "headrace_flow_lag",
                        "Sequences that the slowest target has yet to get past.",
                        this::lag,
                        "flow",
                        state.id());
        services.metrics()
                .gauge(
                        "headrace_flow_waiting_records",
                        "Records of the flow's own streams that the slowest target has yet to get.",
                        () -> {
                            backlogs.refresh();
                            return backlogs.records(place());
                        },
                        "flow",
                        state.id());
        services.metrics()
                .gauge(
                        "headrace_flow_waiting_age_seconds",
                        "The age of the oldest of those records.",
                        () -> {
                            backlogs.refresh();
                            return backlogs.ageMillis(place()) / 1e3;
                        },
                        "flow",
                        state.id());
    }

    /** Finishes the flow's output and stops delivery until {@link #resume}, even across restarts. */
    public synchronized void pause() throws IOException {
        whileStopped(() -> {
            state = state.withPaused(true).save(services.journal());
            if (report.phase() == FlowPhase.RETRYING) {
                report.warn("it was paused with output unfinished, because of " + status().get("reason"));
            }
        });
    }

    /** Resumes a paused flow, and restarts one that has stopped at an error or is waiting to retry. */
    public synchronized void resume() throws IOException {
        boolean isGoing = report.phase() == FlowPhase.RUNNING || report.phase() == FlowPhase.STUCK;
        if (state.paused() || !isGoing || !marks.held().isEmpty()) {
            whileStopped(() -> {
                state = state.withPaused(false).save(services.journal());
                marks.release();
            });
        }
    }

    /** Rewinds the flow and describes the effect on each target. A dry run only describes it. */
    public synchronized Map<String, Object> rewind(Rewinding.RewindRequest request) throws IOException {
        if (request.dryRun()) {
            return new Rewinding(plan(), request).document();
        }
        gate.requireOpen();
        Map<String, Object> done = new LinkedHashMap<>();
        whileStopped(() -> {
            Rewinding rewinding = new Rewinding(plan(), request);
            state = rewinding.journal();
            marks.release();
            done.putAll(rewinding.document());
            try {
                for (TargetConfig target : config.targets()) {
                    TargetLane.open(plan(), target).close();
                }
            } catch (IOException e) {
                done.put(
                        "pending", "The rewind is recorded, and is carried out once this is mended: " + e.getMessage());
            }
        });
        return done;
    }

    /** Lets the flow go on without the state that it can no longer rebuild, and says what becomes of its stages. */
    public synchronized String resetState() throws IOException {
        gate.requireOpen();
        if (!isStateful()) {
            throw new HeadraceException(
                    ErrorCode.FLOW_CONFLICT,
                    "Flow '" + state.id() + "' has no stateful stage, so nothing was changed.");
        }
        StringBuilder effect = new StringBuilder();
        whileStopped(() -> {
            notePositions();
            effect.append(new StateHistory(plan()).reset(report.deliveredSeq()));
        });
        return effect.toString();
    }

    /** Sends the flow's open error records through it again, and returns how many there were. */
    public synchronized long redrive() throws IOException {
        gate.requireOpen();
        return errors().run();
    }

    /** Starts a comparison of the flow's replicas with their sources, or a cutover of their sequences. */
    public Audit audit(List<Audit.AuditedSource> sources) {
        return new Audit(plan(), sources);
    }

    /** Whether every target has all that it wants of the journal up to this sequence. */
    public boolean hasCommitted(long seq) {
        return report.deliveredSeq() >= seq;
    }

    public Map<String, Object> status() {
        Map<String, Object> status = report.document(state.generation(), lag());
        Backlogs.FlowPlace place = place();
        status.put("waitingRecords", backlogs.records(place));
        status.put("oldestWaitingMillis", backlogs.ageMillis(place));
        if (isStateful()) {
            status.put("stageState", report.state.document());
        }
        return status;
    }

    Backlogs.FlowPlace place() {
        return new Backlogs.FlowPlace(
                state.id(), config.targets().isEmpty() ? Long.MAX_VALUE : report.deliveredSeq(), this::delivers);
    }

    /** Whether the flow reads this stream, to deliver its records or to learn of its own failures and its sources' tables. */
    boolean reads(String stream) {
        return takes(stream) || isErrorStream(stream);
    }

    boolean isErrorStream(String stream) {
        return state.isErrorStream(stream);
    }

    /** Whether this stream's records go to the targets, as records or as notices, or to the stages' state. */
    private boolean takes(String stream) {
        return delivers(stream)
                || stateStreams.contains(stream)
                || (report.readsNotices && stream.startsWith(Names.eventStream("")));
    }

    private boolean delivers(String stream) {
        return state.delivers(stream, config);
    }

    /** Whether retention must keep this stretch because a target of the flow still needs it. */
    boolean holds(Holds.Stretch stretch) {
        MaxLag maxLag = config.maxLag();

        return (maxLag == null || isPast(stretch) || !maxLag.isExceededAt(stretch)) && isBefore(stretch.lastSeq());
    }

    /** An idle flow is not behind, however old its stored position is. It has only to store a newer one. */
    boolean isPast(Holds.Stretch stretch) {
        return report.phase() == FlowPhase.RUNNING && report.deliveredSeq() >= stretch.lastSeq();
    }

    /** Has an idle flow look whether retention is waiting for it to store its position. */
    void nudge() {
        Optional.ofNullable(supervisor).ifPresent(Supervisor::wake);
    }

    /** Returns a warning if the flow has open error records that retention will soon remove. */
    String foresee(ToLongFunction<String> throughSeq) throws IOException {
        return expiring.foresee(state, throughSeq.applyAsLong(Names.errorStream(state.id())));
    }

    void beforeRemoval(long lastSeq) throws IOException {
        expiring.beforeRemoval(state, lastSeq);
    }

    Redrive errors() {
        return new Redrive(state, services);
    }

    synchronized void serve() {
        serving = true;
        start(Supervisor.NO_END);
    }

    /** Delivers what is in the journal now, and returns whether it got to the end. */
    public boolean drain() {
        return drain(false);
    }

    /** Also fires the timers that are due and, with {@code closesWindows}, closes every window. It then says what is still open. */
    boolean drain(boolean closesWindows) {
        Ticker ticker = new Ticker(plan());
        boolean isAtEnd = runToEnd();
        try {
            // What one stage's timers emit can set timers in the next.
            for (int stage = 0; isAtEnd && stage < config.statefulStages().length; stage++) {
                List<StageStates.OpenTimers> open = report.state.open;
                if (report.state.tickMicros <= ticker.sinceMicros
                        || (closesWindows && open.stream().anyMatch(StageStates.OpenTimers::areWindows))) {
                    ticker.tick(
                            open.stream()
                                    .mapToLong(StageStates.OpenTimers::count)
                                    .sum(),
                            closesWindows);
                    isAtEnd = runToEnd();
                }
            }
        } catch (IOException | HeadraceException e) {
            report.enter(FlowPhase.STOPPED, "its timers cannot fire: " + IoErrors.describe(e));
            return false;
        }
        report.state.logOpen();
        report.logFailed();
        return isAtEnd;
    }

    private boolean runToEnd() {
        start(services.history().durableSeq());
        if (!awaitEnd()) {
            return false;
        }
        Supervisor ended = supervisor;
        return ended == null ? report.phase() == FlowPhase.IDLE : ended.reachedEnd();
    }

    /**
     * Stops a serving flow for good, and returns whether it has stopped. A stop finishes the open files, so the flow first
     * gets the time to catch up. Otherwise the drain that follows would put the remaining records into further files.
     */
    boolean stopWhenCaughtUp() {
        long endSeq = services.history().durableSeq();
        long deliveredSeq = -1;
        long movedNanos = System.nanoTime();
        while (serving
                && report.phase() == FlowPhase.RUNNING
                && deliveredSeq < endSeq
                && System.nanoTime() - movedNanos < CATCH_UP_PATIENCE.toNanos()
                && !awaitEnd(CATCH_UP_LOOK)) {
            long nowSeq = report.deliveredSeq();
            movedNanos = nowSeq > deliveredSeq ? System.nanoTime() : movedNanos;
            deliveredSeq = nowSeq;
        }
        synchronized (this) { // An operator's command that is under way would start the flow again.
            shutDown();
        }
        return awaitEnd();
    }

    /** Waits until the flow has ended, and returns false if the thread is interrupted first. */
    private boolean awaitEnd() {
        while (!awaitEnd(PATIENCE)) {
            if (Thread.currentThread().isInterrupted()) {
                return false;
            }
        }
        return true;
    }

    /** Asks the flow to finish its output and stop. Does not wait. */
    void askToStop() {
        Optional.ofNullable(supervisor).ifPresent(Supervisor::stop);
    }

    /** Waits until the flow has stopped at the shut gate. With {@code settles}, it also has the targets finish what a failure left. */
    synchronized void awaitGate(boolean settles) throws IOException {
        whileStopped(() -> {
            for (TargetConfig target : settles ? config.targets() : List.<TargetConfig>of()) {
                try {
                    TargetLane.open(plan(), target).close();
                } catch (IOException | Halt | Outage | HeadraceException e) {
                    report.warn("its output cannot be finished for an erase: " + e.getMessage());
                }
            }
        });
    }

    /** Starts the flow if the gate has held it back, and does so no longer. */
    synchronized void passGate() {
        if (isAtGate && serving) {
            start(Supervisor.NO_END);
        }
    }

    /** What each target that may have delivered these records still holds of them, and the rewind that replaces it. */
    List<Map<String, Object>> copiesOf(Map<String, SeqSet> byStream) throws IOException {
        return new DeliveredCopies(plan(), byStream).list();
    }

    /** Takes what an erase is looking for out of the stages' state, or only counts it. To take it, the flow must be at the shut gate. */
    Map<String, Long> purgeState(StateSpec.Sought sought, boolean isConfirmed) throws IOException {
        StatePurge purge = new StatePurge(plan().stateFolder(), config, sought);
        return isConfirmed ? purge.run() : purge.count();
    }

    /** Stops the flow for a reload. Throws if the flow takes too long to stop. */
    synchronized void retire() throws IOException {
        whileStopped(() -> {
            retired = true;
            serving = false;
        });
    }

    /** Asks the flow to stop for the server's shutdown. Does not wait. */
    void shutDown() {
        serving = false;
        askToStop();
    }

    boolean awaitEnd(Duration patience) {
        Supervisor running = supervisor;
        return running == null || running.awaitEnd(patience);
    }

    private void whileStopped(Io.Task change) throws IOException {
        if (retired) {
            throw new HeadraceException(
                    ErrorCode.FLOW_CONFLICT,
                    "Flow '" + state.id() + "' has just been reloaded, so nothing was changed. Repeat the command.");
        }
        askToStop();
        if (!awaitEnd(PATIENCE)) {
            String cause = Optional.ofNullable(status().get("reason"))
                    .map(reason -> " Before that: " + reason)
                    .orElse("");
            report.enterUnlessStopped(
                    FlowPhase.STOPPED,
                    "it was too slow to stop for a command. Repeat the command, or resume the flow." + cause);
            throw new HeadraceException(
                    ErrorCode.FLOW_CONFLICT,
                    "Flow '" + state.id()
                            + "' is still finishing its output, so the command was not carried out. The flow stops once it has finished. Repeat the command, or resume the flow.");
        }
        try {
            change.run();
        } finally {
            if (serving) {
                start(Supervisor.NO_END);
            }
        }
    }

    private void start(long lastSeq) {
        isAtGate = false;
        if (state.paused() || config.targets().isEmpty()) {
            report.enter(state.paused() ? FlowPhase.PAUSED : FlowPhase.IDLE, "");
            notePositions();
        } else if (gate.holdsBack(this::needs)) {
            isAtGate = true;
            supervisor = null;
            report.enter(FlowPhase.ERASING, "");
        } else {
            report.enter(FlowPhase.RUNNING, "");
            Supervisor next = new Supervisor(plan(), lastSeq);
            supervisor = next; // First, so that a stop always finds it.
            next.wake();
        }
    }

    /** The flow's own errors do not count, since it makes nothing of them. */
    private boolean needs(String stream, long seq) {
        return takes(stream) && isBefore(seq);
    }

    private boolean isBefore(long seq) {
        return (isStateful() && report.state.snapshotSeq < seq)
                || config.targets().stream().anyMatch(target -> report.needs(target.name(), seq));
    }

    private boolean isStateful() {
        return !stateStreams.isEmpty();
    }

    /** Reads the targets' positions, so that a paused flow shows its true lag and does not hold up retention. */
    private void notePositions() {
        boolean hasReplica = false;
        for (TargetConfig each : config.targets()) {
            try (Target target = plan().target(each)) {
                hasReplica |= target instanceof Target.Replica replica && replica.appliesChanges();
                Progress stored = target.stored();
                if (stored != null
                        && stored.generation() == state.generation()
                        && services.history().holds(stored)) {
                    report.committed(each.name(), stored.seq());
                } else {
                    report.reached(each.name(), stored == null ? 0 : stored.seq());
                }
            } catch (IOException | HeadraceException e) {
                hasReplica = true;
                report.warn("target '" + each.name() + "': " + IoErrors.describe(e));
            }
        }
        report.readsNotices = hasReplica && !isStateful();
        try {
            if (isStateful()) {
                report.state.snapshotSeq = new StateHistory(plan())
                        .startFor(report.deliveredSeq())
                        .map(StateHistory.StateStart::afterSeq)
                        .orElse(0L);
            }
        } catch (IOException | HeadraceException e) {
            report.warn("its state cannot be read: " + IoErrors.describe(e));
        }
    }

    private long lag() {
        return config.targets().isEmpty() ? 0 : Math.max(0, services.history().durableSeq() - report.deliveredSeq());
    }

    private FlowPlan plan() {
        return new FlowPlan(config, state, services, report, marks);
    }
}
