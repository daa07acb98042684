package io.headrace.kit;

import java.io.IOException;

/** The JDK's functional interfaces, for work that may throw an {@link IOException}. */
public final class Io {
    private Io() {}

    public interface Task {
        void run() throws IOException;
    }

    public interface Supplier<T> {
        T get() throws IOException;
    }

    public interface Consumer<T> {
        void accept(T value) throws IOException;
    }

    public interface Function<T, R> {
        R apply(T value) throws IOException;
    }
}
