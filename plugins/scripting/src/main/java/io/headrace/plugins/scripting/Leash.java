package io.headrace.plugins.scripting;

import io.headrace.kit.Threads;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A thread for one script, which can be made to stop: its waits are interrupted, and its loops end at their next turn. One that is
 * deep in Java code that heeds neither is left behind.
 */
public final class Leash implements AutoCloseable {
    /** The engines use several large frames for each level of a record, and the default stack ends before 512 levels do. */
    private static final long STACK_BYTES = 16 << 20;

    /** The order to stop, which the threads that a script starts inherit. */
    private static final InheritableThreadLocal<AtomicBoolean> PULLED = new InheritableThreadLocal<>();

    /** How long a script that is told to stop may take, for its finally blocks. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final AtomicBoolean pulled = new AtomicBoolean();
    private final ExecutorService thread;

    Leash(String name) {
        thread = Executors.newSingleThreadExecutor(task -> Threads.daemon("script-" + name, STACK_BYTES, () -> {
            PULLED.set(pulled);
            task.run();
        }));
    }

    /** Called at each turn of a script's loops. */
    public static boolean check() {
        AtomicBoolean flag = PULLED.get();
        if (flag != null && flag.get()) {
            throw new CancellationException("stopped here");
        }
        return true;
    }

    <T> Future<T> start(Callable<T> task) {
        return thread.submit(task);
    }

    /** Returns the task's result or throws what it threw. */
    static <T> T await(Future<T> task, Duration patience) throws InterruptedException, TimeoutException {
        try {
            return task.get(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure
                    ? failure
                    : new ScriptFault("script", 0, String.valueOf(e.getCause()));
        }
    }

    /** Stops the task for good, and says where it was. */
    String pull(Future<?> task) throws InterruptedException {
        close();
        try {
            await(task, GRACE);
            return "It has ended.";
        } catch (ScriptFault fault) {
            return "It was stopped at " + fault.getMessage().replaceFirst("(?s):.*", "") + ".";
        } catch (TimeoutException e) {
            return "It does not heed the order to stop, and runs on until the server is restarted.";
        }
    }

    @Override
    public void close() {
        pulled.set(true);
        thread.shutdownNow();
    }
}
