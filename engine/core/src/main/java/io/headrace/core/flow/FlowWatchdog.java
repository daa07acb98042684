package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.kit.Threads;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;

/** Looks at the threads of every flow a few times a second, and reports a flow whose stage or target does not return. */
final class FlowWatchdog implements AutoCloseable {
    /** As long as a remote system gets for one answer. Work that takes longer is worth an operator's look. */
    static final Duration STUCK_AFTER = Duration.ofSeconds(30);

    private static final long INTERVAL_MILLIS = 250;
    private static final long UNKNOWN = -1;

    /** When an activity was first seen at this step count, and its thread's CPU time at the last check. */
    private record ActivitySighting(long steps, long sinceNanos, long cpuNanos) {}

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(task -> Threads.daemon("flow-watchdog", task));
    private final Collection<FlowReport> reports;
    private final LongSupplier nanoTime;
    private Map<Activity, ActivitySighting> sightings = Map.of();

    /** {@code reports} is a live view. */
    FlowWatchdog(Collection<FlowReport> reports, LongSupplier nanoTime) {
        this.reports = reports;
        this.nanoTime = nanoTime;
    }

    void start() {
        var unused = thread.scheduleWithFixedDelay(this::look, INTERVAL_MILLIS, INTERVAL_MILLIS, MILLISECONDS);
    }

    void look() {
        long now = nanoTime.getAsLong();
        Map<Activity, ActivitySighting> next = new HashMap<>();
        for (FlowReport report : reports) {
            String stuck = "";
            for (Activity activity : report.activities) {
                long steps = activity.steps();
                String work = activity.describe();
                if (work != null) {
                    ActivitySighting sighting = sight(activity, steps, now);
                    next.put(activity, sighting);
                    stuck = now - sighting.sinceNanos() > STUCK_AFTER.toNanos() ? work : stuck;
                }
            }
            report.noteStuck(
                    stuck.isEmpty()
                            ? ""
                            : stuck + " for over " + STUCK_AFTER.toSeconds() + " s."
                                    + " If that does not end by itself, check what it waits for, or mend the config and restart.");
        }
        sightings = next;
    }

    private ActivitySighting sight(Activity activity, long steps, long now) {
        ActivitySighting last = sightings.get(activity);
        if (last == null || last.steps() != steps) {
            return new ActivitySighting(steps, now, UNKNOWN);
        }
        Thread working = activity.thread;
        long cpuNanos = ManagementFactory.getThreadMXBean().getThreadCpuTime(working.getId());
        // A thread that waits on a socket is runnable too, and only shows itself by using no processor time.
        boolean isWaiting =
                working.getState() != Thread.State.RUNNABLE || (cpuNanos != UNKNOWN && cpuNanos == last.cpuNanos());
        activity.noteWaiting(isWaiting && activity.steps() == steps);
        return new ActivitySighting(steps, last.sinceNanos(), cpuNanos);
    }

    @Override
    public void close() {
        thread.shutdown();
    }
}
