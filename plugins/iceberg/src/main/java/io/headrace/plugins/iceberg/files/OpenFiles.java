package io.headrace.plugins.iceberg.files;
import io.headrace.kit.Threads;
import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeapShare;
import io.headrace.plugins.iceberg.rows.Row;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.apache.iceberg.io.DataWriter;

/** The files that a target is writing, in all its tables. To stay within its bounds, it finishes the file that was used longest ago. */
public final class OpenFiles implements AutoCloseable {
    /** What unfinished row groups may hold together. Their dictionaries take about as much again. */
    private static final long MAX_BUFFERED_BYTES = 2L * ParquetFiles.ROW_GROUP_BYTES + HeapShare.part(32);

    private static final ExecutorService ENCODERS = Executors.newCachedThreadPool(task -> Threads.daemon("headrace-iceberg", task));

    /** A file that takes the rows of one partition. */
    record OpenFile(LiveFile file, DataWriter<Row> writer) {}

    private record Slot(LiveFiles table, Partition partition) {}

    private final Map<Slot, OpenFile> open = new LinkedHashMap<>(16, 0.75f, true);
    private final int mostFiles;
private Future<?> writing = CompletableFuture.completedFuture(true);

    public OpenFiles(int mostFiles) {
        this.mostFiles = mostFiles;
    }

    /** Has rows written on another thread, while the caller reads the next ones. The rows must not change meanwhile. */
    void write(OpenFile file, List<Row> rows) throws IOException {
        awaitWrite();
        writing = ENCODERS.submit(() -> rows.forEach(file.writer::write));
    }

    /** Finds or starts a partition's file. One that has reached {@code targetBytes} is finished first. */
    OpenFile get(LiveFiles table, Partition partition, ParquetFiles parquet, long targetBytes) throws IOException {
        awaitWrite();
Slot slot = new Slot(table, partition);
        if (open.containsKey(slot) && open.get(slot).writer.length() >= targetBytes) {
            finish(open.remove(slot));
        }
        while (open.size() - (open.containsKey(slot) ? 1 : 0) >= mostFiles
                || (open.size() > 1 && bufferedBytes() > MAX_BUFFERED_BYTES)) {
            finish(requireNonNull(open.remove(open.keySet().iterator().next())));
        }
        OpenFile found = open.get(slot);
        if (found == null) {
            LiveFile file = new LiveFile(parquet.newLocation(""), partition);
            found = new OpenFile(file, parquet.create(file));
            table.add(file);
            open.put(slot, found);
        }
        return found;
    }

    /** Finishes a table's files, so that they can be read or committed. */
    void finishAll(LiveFiles table) throws IOException {
awaitWrite();
        for (Slot slot : List.copyOf(open.keySet())) {
            if (slot.table.equals(table)) {
                finish(requireNonNull(open.remove(slot)));
            }
        }
    }

    /** Lets go of the files. The next start removes them. */
    @Override
    public void close() {
CloseHelper.quietClose(this::awaitWrite);
        open.values().forEach(file -> CloseHelper.quietClose(file.writer));
        open.clear();
    }

    private void awaitWrite() throws IOException {
        try {
            writing.get();
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    private long bufferedBytes() {
        return open.values().stream()
                .mapToLong(file -> Math.min(file.writer.length(), ParquetFiles.ROW_GROUP_BYTES))
                .sum();
    }

    private static void finish(OpenFile open) throws IOException {
        open.writer.close();
        open.file.data = open.writer.toDataFile();
    }
}
