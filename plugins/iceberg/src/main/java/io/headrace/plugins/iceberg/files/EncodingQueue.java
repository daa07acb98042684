package io.headrace.plugins.iceberg.files;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.HeapShare;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.agrona.CloseHelper;

/** Encodes batches of rows in order, on a thread that ends when it is idle, while the flow reads the next records. For one caller at a time. */
final class EncodingQueue {
    /** Parquet compresses its pages every 20,000 rows. The queue holds about that many, so that the flow need not wait meanwhile. */
    private static final long MAX_BYTES = Math.min(8 << 20, HeapShare.part(32));

    private record Batch(Future<?> work, long bytes) {}

    private final ExecutorService thread = new ThreadPoolExecutor(
            0, 1, 5, SECONDS, new LinkedBlockingQueue<>(), task -> Threads.daemon("iceberg", task));
    private final Deque<Batch> batches = new ArrayDeque<>();
    private long bytes;

    /** {@code heapBytes} is what the batch's rows hold until it has run. */
    void add(Runnable work, long heapBytes) throws IOException {
        awaitAtMost(MAX_BYTES - heapBytes);
        batches.add(new Batch(thread.submit(work), heapBytes));
        bytes += heapBytes;
    }

    /** Waits for every batch, and throws the first failure. */
    void drain() throws IOException {
        awaitAtMost(-1);
    }

    /** The same, for files that are given up. */
    void abandon() {
        while (!batches.isEmpty()) {
            CloseHelper.quietClose(this::drain);
        }
    }

    private void awaitAtMost(long mostBytes) throws IOException {
        while (bytes > mostBytes && !batches.isEmpty()) {
            Batch oldest = batches.remove();
            bytes -= oldest.bytes;
            try {
                oldest.work.get();
            } catch (ExecutionException e) {
                throw new IOException(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            }
        }
    }
}
