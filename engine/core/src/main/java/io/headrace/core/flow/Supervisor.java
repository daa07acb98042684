package io.headrace.core.flow;

import io.headrace.core.block.DamageException;
import io.headrace.core.flow.FlowReport.FlowPhase;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.Outage;
import io.headrace.kit.Backoff;
import io.headrace.kit.IoErrors;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a flow on a thread of its own, and tries again with a growing pause whenever an attempt fails. */
final class Supervisor {
    static final long NO_END = Long.MAX_VALUE;

    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Backoff BACKOFF = Backoff.ofMillis(100, 10_000);

    /** A finite run gives up after this many attempts, about three seconds, rather than wait out an outage. */
    private static final int ATTEMPTS_OF_A_FINITE_RUN = 6;

    private final FlowPlan plan;
    private final Thread thread;
    private final long lastSeq;
    private final AtomicBoolean stopping;
    private volatile boolean reachedEnd;

    /** The flow ends once it has delivered {@code lastSeq}. */
    Supervisor(FlowPlan plan, long lastSeq) {
        this.plan = plan;
        this.stopping = plan.stopping();
        this.lastSeq = lastSeq;
        this.thread = Threads.daemon("flow-" + plan.state().id(), this::run);
    }

    void start() {
        thread.start();
    }

    /** Asks the flow to finish its output and end. A pause between attempts ends at once. */
    void stop() {
        stopping.set(true);
        LockSupport.unpark(thread);
    }

    boolean awaitEnd(Duration patience) {
        return Threads.join(thread, patience);
    }

    /** Whether the flow has delivered every record through its last sequence. */
    boolean reachedEnd() {
        return reachedEnd;
    }

    private void run() {
        long retries = 0;
        for (int attempt = 1; !stopping.get(); attempt++) {
            try {
                attemptUnlessHeld();
                plan.report().recovered();
                reachedEnd = !stopping.get();
                return;
            } catch (Halt halt) {
                plan.report().enter(FlowPhase.STOPPED, halt.getMessage());
                return;
            } catch (IOException | RuntimeException | Error e) {
                retries = plan.report().phase() == FlowPhase.RETRYING ? retries + 1 : 0;
                boolean givesUp = lastSeq != NO_END && attempt == ATTEMPTS_OF_A_FINITE_RUN;
                plan.report().enterUnlessStopped(givesUp ? FlowPhase.STOPPED : FlowPhase.RETRYING, explain(e));
                if (givesUp) {
                    return;
                }
            }
            Threads.pause(BACKOFF.pause(retries).toNanos(), stopping::get);
        }
    }

    /** A flow that has ended the process twice at one record delivers what precedes that record, and stops. */
    private void attemptUnlessHeld() throws IOException {
        List<Long> held = plan.marks().held();
        if (held.isEmpty()) {
            attempt(lastSeq);
            return;
        }
        long first = held.get(0);
        attempt(first - 1);
        throw new Halt(
                ("the process has ended twice while this flow was working on sequence %s. Give the server more heap or mend the flow,"
                                + " and run 'headrace flow resume %s'. Or pass the record with %s.")
                        .formatted(
                                held.stream().map(String::valueOf).collect(Collectors.joining(" and ")),
                                plan.state().id(),
                                Halt.skipCommand(plan.state().id(), first)),
                0);
    }

    /** A record that halts the flow may be partly written, so the attempt is discarded and redone up to that record. */
    private void attempt(long through) throws IOException {
        try {
            for (long end = through; end != Delivery.DONE && !stopping.get(); ) {
                end = deliver(end);
            }
        } catch (Halt halt) {
            if (halt.position > 0) {
                attempt(halt.position - 1);
            }
            throw halt;
        }
    }

    private long deliver(long through) throws IOException {
        try {
            return Delivery.run(plan, through);
        } catch (Outage outage) {
            outage.remedy().run();
            return through;
        }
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
