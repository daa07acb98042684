package io.headrace.app.cli;

import java.lang.reflect.Proxy;
import java.util.function.IntConsumer;

/** Catches signals. The JDK's only way to do so is a class that the compiler warns of, so that is reached by reflection. */
final class Signals {
    private Signals() {}

    /** The action runs on a thread of its own each time. A signal that is ignored, as under nohup, stays so. Returns false if this JVM cannot. */
    static boolean on(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object calling = Proxy.newProxyInstance(
                    handler.getClassLoader(), new Class<?>[] {handler}, (proxy, method, arguments) -> {
                        action.run();
                        return null;
                    });
            signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), calling);
            return true;
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    /**
     * Catches SIGINT and SIGTERM, and gives the action the exit status that stands for the signal. A shutdown hook would run beside
     * those of libraries, such as Iceberg's, which end the threads that a target's last commit needs.
     */
    static void onStop(IntConsumer action) {
        on("INT", () -> action.accept(130));
        on("TERM", () -> action.accept(143));
    }
}
