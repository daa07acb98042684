package io.headrace.core.flow;

import io.headrace.core.block.DamageException;
import io.headrace.core.flow.FlowReport.FlowPhase;
import io.headrace.core.schedule.Step;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.Outage;
import io.headrace.kit.Backoff;
import io.headrace.kit.IoErrors;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a flow's attempts as a step on the shared pool, and tries again with a growing pause whenever one fails. */
final class Supervisor {
    static final long NO_END = Long.MAX_VALUE;

    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Backoff BACKOFF = Backoff.ofMillis(100, 10_000);

    /** A finite run gives up after this many attempts, about three seconds, rather than wait out an outage. */
    private static final int ATTEMPTS_OF_A_FINITE_RUN = 6;

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final FlowPlan plan;
    private final Step step;
    private final long lastSeq;

    private @Nullable Attempt attempt;

    /** Where the next attempt ends. An attempt that has to end earlier than it could know is dropped and made again. */
    private long throughSeq;

    /** What stops the flow once it has delivered {@link #throughSeq}. */
    private @Nullable Halt halt;

    private int failures;
    private long retries;
    private long retryNanos = System.nanoTime();
    private volatile boolean reachedEnd;

    /** The flow ends once it has delivered {@code lastSeq}. */
    Supervisor(FlowPlan plan, long lastSeq) {
        this.plan = plan;
        this.lastSeq = lastSeq;
        this.step = new Step(plan.resources().waiting, this::takeTurn);
        aimAtEnd();
    }

    /** Starts the flow, or has it look whether anything is due. */
    void wake() {
        step.wake();
    }

    /** Asks the flow to finish its output and end. A pause between attempts ends at once. */
    void stop() {
        plan.stop().complete(null);
        step.wake();
    }

    boolean awaitEnd(Duration patience) {
        return Threads.await(ended, patience);
    }

    /** Whether the flow has delivered every record through its last sequence. */
    boolean reachedEnd() {
        return reachedEnd;
    }

    private long takeTurn() {
        if (ended.isDone()) {
            return Step.WHEN_WOKEN;
        }
        try {
            return attempt == null ? begin() : deliver(attempt);
        } catch (Halt next) {
            // A record that halts the flow may be partly written, so the attempt is redone up to that record.
            halt = next;
            throughSeq = next.position - 1;
            return next.position > 0 ? Step.AT_ONCE : finish();
        } catch (IOException | RuntimeException | Error e) {
            return retryAfter(e);
        }
    }

    private long begin() throws IOException {
        if (plan.stop().isDone()) {
            return halt == null && failures > 0 ? end() : finish();
        }
        long pauseNanos = retryNanos - System.nanoTime();
        if (pauseNanos > 0) {
            return pauseNanos;
        }
        try {
            attempt = Attempt.open(plan, throughSeq, step::wake);
        } catch (Outage outage) {
            outage.remedy().run();
        }
        return Step.AT_ONCE;
    }

    private long deliver(Attempt running) throws IOException {
        try {
            long pauseNanos = running.takeTurn();
            if (!running.isOver()) {
                return pauseNanos;
            }
        } catch (Outage outage) {
            drop(running);
            outage.remedy().run();
            return Step.AT_ONCE;
        } catch (IOException | RuntimeException | Error e) {
            drop(running);
            throw e;
        }
        OptionalLong earlierEnd = running.earlierEnd();
        drop(running);
        throughSeq = earlierEnd.orElse(throughSeq);
        return earlierEnd.isPresent() ? Step.AT_ONCE : finish();
    }

    private void drop(Attempt running) {
        attempt = null;
        running.close();
    }

    private long finish() {
        if (halt != null) {
            plan.report().enter(FlowPhase.STOPPED, halt.getMessage());
        } else {
            plan.report().recovered();
            reachedEnd = !plan.stop().isDone();
        }
        return end();
    }

    private long end() {
        step.cancelTimer();
        ended.complete(null);
        return Step.WHEN_WOKEN;
    }

    private long retryAfter(Throwable failure) {
        retries = plan.report().phase() == FlowPhase.RETRYING ? retries + 1 : 0;
        boolean givesUp = ++failures == ATTEMPTS_OF_A_FINITE_RUN && lastSeq != NO_END;
        plan.report().enterUnlessStopped(givesUp ? FlowPhase.STOPPED : FlowPhase.RETRYING, explain(failure));
        if (givesUp || plan.stop().isDone()) {
            return end();
        }
        aimAtEnd();
        retryNanos = System.nanoTime() + BACKOFF.pause(retries).toNanos();
        return Step.AT_ONCE;
    }

    /** A flow that has ended the process twice at one record delivers what precedes that record, and stops. */
    private void aimAtEnd() {
        List<Long> held = plan.marks().held();
        throughSeq = held.isEmpty() ? lastSeq : held.get(0) - 1;
        halt = held.isEmpty()
                ? null
                : new Halt(
                        ("the process has ended twice while this flow was working on sequence %s. Give the server more heap or mend the flow,"
                                        + " and run 'headrace flow resume %s'. Or pass the record with %s.")
                                .formatted(
                                        held.stream().map(String::valueOf).collect(Collectors.joining(" and ")),
                                        plan.state().id(),
                                        Halt.skipCommand(plan.state().id(), held.get(0))),
                        0);
    }

    private String explain(Throwable failure) {
        if (failure instanceof DamageException damage) {
            return "sequences %d to %d are damaged. Restore them from a backup, or give them up with 'headrace verify --repair'."
                    .formatted(damage.firstSeq(), damage.lastSeq());
        }
        if (failure instanceof HeadraceException known) {
            return known.getMessage();
        }
        if (!(failure instanceof IOException || failure instanceof UncheckedIOException)
                && plan.report().phase() != FlowPhase.RETRYING) {
            LOG.error("This is a fault in Headrace", failure);
        }
        return IoErrors.describe(failure);
    }
}
