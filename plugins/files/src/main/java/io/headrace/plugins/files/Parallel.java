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
final class Parallel {
    private static final int THREADS = 16;

    private final Disk disk;

    Parallel(Disk disk) {
        this.disk = disk;
    }

    <T> void forEach(List<T> items, Io.Consumer<T> action) throws IOException {
        map(items, asTask(action));
    }

    /** Returns the results in order. Even after a failure it waits for every task, so that none outlives the call. */
    <T, R> List<R> map(List<T> items, Io.Function<T, R> task) throws IOException {
        List<CompletableFuture<List<R>>> shares = new ArrayList<>();
        int size = Math.max(1, (items.size() + THREADS - 1) / THREADS);
        for (int from = 0; from < items.size(); from += size) {
            List<T> share = items.subList(from, Math.min(items.size(), from + size));
            shares.add(CompletableFuture.supplyAsync(() -> runAll(share, task), disk::inBackground));
        }
        join(CompletableFuture.allOf(shares.toArray(CompletableFuture<?>[]::new)));
        return shares.stream().flatMap(share -> share.join().stream()).toList();
    }

    <T> CompletableFuture<?> start(T item, Io.Consumer<T> action) {
        return CompletableFuture.supplyAsync(() -> runAll(List.of(item), asTask(action)), disk::inBackground);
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

    private static <T> Io.Function<T, T> asTask(Io.Consumer<T> action) {
        return item -> {
            action.accept(item);
            return item;
        };
    }

    private static <T, R> List<R> runAll(List<T> share, Io.Function<T, R> task) {
        List<R> results = new ArrayList<>();
        try {
            for (T item : share) {
                results.add(task.apply(item));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return results;
    }
}
