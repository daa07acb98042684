package io.headrace.plugins.iceberg.files;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeapShare;
import io.headrace.plugins.iceberg.rows.Row;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.CloseHelper;
import org.apache.iceberg.io.DataWriter;

/** The files that a target is writing, in all its tables. To stay within its bounds, it finishes the file that was used longest ago. */
public final class OpenFiles implements AutoCloseable {
    /** What unfinished row groups may hold together. Their dictionaries take about as much again. */
    private static final long MAX_BUFFERED_BYTES = 2L * ParquetFiles.ROW_GROUP_BYTES + HeapShare.part(32);

    /** A file that takes the rows of one partition, and its length after the last batch that has been encoded. */
    record OpenFile(LiveFile file, DataWriter<Row> writer, AtomicLong length) {}

    private record Slot(LiveFiles table, Partition partition) {}

    private final Map<Slot, OpenFile> open = new LinkedHashMap<>(16, 0.75f, true);
    private final EncodingQueue queue = new EncodingQueue();
    private final int mostFiles;

    public OpenFiles(int mostFiles) {
        this.mostFiles = mostFiles;
    }

    /** Finds or starts a partition's file. One that has reached either limit is finished first. */
    OpenFile get(LiveFiles table, Partition partition, ParquetFiles parquet, long targetBytes, int targetRows)
            throws IOException {
        Slot slot = new Slot(table, partition);
        if (open.containsKey(slot)
                && (open.get(slot).length.get() >= targetBytes || open.get(slot).file.rows >= targetRows)) {
            finish(slot);
        }
        while (open.size() - (open.containsKey(slot) ? 1 : 0) >= mostFiles
                || (open.size() > 1 && bufferedBytes() > MAX_BUFFERED_BYTES)) {
            finish(open.keySet().iterator().next());
        }
        OpenFile found = open.get(slot);
        if (found == null) {
            LiveFile file = new LiveFile(parquet.newLocation(""), partition);
            found = new OpenFile(file, parquet.create(file), new AtomicLong());
            table.add(file);
            open.put(slot, found);
        }
        return found;
    }

    /** Has rows written on another thread, so they must not change any more. */
    void write(OpenFile file, List<Row> rows, long heapBytes) throws IOException {
        queue.add(
                () -> {
                    rows.forEach(file.writer::write);
                    file.length.set(file.writer.length());
                },
                heapBytes);
    }

    /** Finishes a table's files, so that they can be read or committed. */
    void finishAll(LiveFiles table) throws IOException {
        for (Slot slot : List.copyOf(open.keySet())) {
            if (slot.table.equals(table)) {
                finish(slot);
            }
        }
    }

    /** Lets go of the files. The next start removes them. */
    @Override
    public void close() {
        queue.abandon();
        open.values().forEach(file -> CloseHelper.quietClose(file.writer));
        open.clear();
    }

    private long bufferedBytes() {
        return open.values().stream()
                .mapToLong(file -> Math.min(file.length.get(), ParquetFiles.ROW_GROUP_BYTES))
                .sum();
    }

    private void finish(Slot slot) throws IOException {
        queue.drain();
        OpenFile finished = requireNonNull(open.remove(slot));
        finished.writer.close();
        finished.file.data = finished.writer.toDataFile();
    }
}
