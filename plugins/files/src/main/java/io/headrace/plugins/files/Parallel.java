package io.headrace.plugins.files;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.io.Disk;
import io.headrace.kit.Io;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Runs many syncs at once, so that the file system can serve them with one journal commit. */
record Parallel(Disk disk) {
    private static final int THREADS = 16;

    /** Even after a failure it waits for every task, so that none outlives the call. */
    <T> void forEach(List<T> items, Io.Consumer<T> action) throws IOException {
        List<CompletableFuture<?>> shares = new ArrayList<>();
        int size = Math.max(1, (items.size() + THREADS - 1) / THREADS);
        for (int from = 0; from < items.size(); from += size) {
            List<T> share = items.subList(from, Math.min(items.size(), from + size));
            shares.add(start(() -> {
                for (T item : share) {
                    action.accept(item);
                }
            }));
        }
        join(CompletableFuture.allOf(shares.toArray(CompletableFuture<?>[]::new)));
    }

    CompletableFuture<?> start(Io.Task task) {
        Runnable unchecked = () -> {
            try {
                task.run();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        return CompletableFuture.runAsync(unchecked, disk::inBackground);
    }

    static void join(CompletableFuture<?> work) throws IOException {
        try {
            work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof UncheckedIOException wrapper
                    ? requireNonNull(wrapper.getCause())
                    : new IOException(e.getCause());
        }
    }
}
