package io.headrace.core.flow;

import io.headrace.kit.Handover;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one of a flow's steps is working on. That step writes it, and the {@link FlowWatchdog} reads it. */
final class Activity implements AutoCloseable {
    /** The thread doing the work: the one that last adopted this activity, or a helper that it handed its record to. */
    volatile Thread thread = Thread.currentThread();

    private final AtomicLong steps = new AtomicLong();
    private final CrashMarks.Mark mark;
    private final FlowReport report;
    private final Consumer<Thread> handover = this::handTo;

    /** Names the stage or target that is running, or is null between pieces of work. */
    private @Nullable Supplier<String> step;

    private long position;

    Activity(FlowReport report, CrashMarks.Mark mark) {
        this.mark = mark;
        this.report = report;
        report.activities.add(this);
    }

    /** Call it at the start of each turn, which may be on another thread than the last. */
    void adopt() {
        thread = Thread.currentThread();
        Handover.listen(handover);
    }

    /** Starts work on the record at this position. If the process ends before {@link #end}, that record is a suspect. */
    void begin(Supplier<String> what, long recordPosition) {
        mark.set(recordPosition);
        beginUnmarked(what, recordPosition);
    }

    /** Starts work on a record that is not to be blamed if the process ends. */
    void beginUnmarked(Supplier<String> what, long recordPosition) {
        position = recordPosition;
        begin(what);
    }

    /** Starts work that belongs to no single record, such as a commit. */
    void begin(Supplier<String> what) {
        step = what;
        steps.lazySet(steps.getPlain() + 1);
    }

    void end() {
        mark.clear();
        position = 0;
        step = null;
        steps.lazySet(steps.getPlain() + 1);
    }

    /** A number that changes whenever work begins or ends. */
    long steps() {
        return steps.get();
    }

    /** Describes the current work, such as "stage 'parse' has been working on sequence 7". Null if there is none. */
    @Nullable
    String describe() {
        Supplier<String> what = step;
        long at = position;
        return what == null ? null : what.get() + " has been " + (at == 0 ? "busy" : "working on sequence " + at);
    }

    void noteWaiting(boolean isWaiting) {
        mark.setWaiting(isWaiting);
    }

    private void handTo(Thread next) {
        thread = next;
        steps.incrementAndGet();
        mark.setWaiting(false);
    }

    @Override
    public void close() {
        end();
        report.activities.remove(this);
    }
}
