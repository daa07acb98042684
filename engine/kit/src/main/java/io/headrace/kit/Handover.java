package io.headrace.kit;

import java.util.concurrent.Callable;
import java.util.function.Consumer;

/**
 * Lets a stage tell the runner that another thread is working on the record in hand. Without that, the runner would take
 * the stage's own thread, which only waits, for a sign that the record is not to blame for a crash.
 */
public final class Handover {
    private static final ThreadLocal<Consumer<Thread>> LISTENER = ThreadLocal.withInitial(() -> thread -> {});

    private Handover() {}

    /** The runner calls this on a flow's thread, to be told which thread is doing that thread's work. */
    public static void listen(Consumer<Thread> listener) {
        LISTENER.set(listener);
    }

    /** Wraps a task that the calling thread is about to give to another thread and wait for. */
    public static <T> Callable<T> of(Callable<T> task) {
        Consumer<Thread> listener = LISTENER.get();
        Thread caller = Thread.currentThread();
        return () -> {
            listener.accept(Thread.currentThread());
            try {
                return task.call();
            } finally {
                listener.accept(caller);
            }
        };
    }
}
