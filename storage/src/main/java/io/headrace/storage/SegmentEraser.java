package io.headrace.storage;

import io.headrace.core.journal.Erasure;
import io.headrace.core.journal.Journal;
import io.headrace.core.journal.JournalStore;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/** Carries an erase out in the data folder. Every step can be repeated, so the next start finishes what a crash cut off. */
final class SegmentEraser implements JournalStore.Eraser {
    private final DataFolder data;
    private final Disk disk;
    private final Rewriter rewriter;
    private final OpenSegment head;
    private final Space space;

    /** The last segment that may hold erased records and was open in this run. */
    private int wasOpen;

    private volatile boolean isClosed;

    SegmentEraser(DataFolder data, Disk disk, Rewriter rewriter, OpenSegment head, Space space) {
        this.data = data;
        this.disk = disk;
        this.rewriter = rewriter;
        this.head = head;
        this.space = space;
    }

    @Override
    public void begin(Erasure erasure) throws IOException {
        wasOpen = Segment.numberOf(head.mark().place());
        head.requestRoll(wasOpen);
        // A restored backup can have editions from an erase whose file it lacks, so their numbers count as taken too.
        int last = ErasureFile.all(data).stream()
                .mapToInt(ErasureFile::number)
                .max()
                .orElse(0);
        for (Segment segment : data.segments()) {
            last = Math.max(last, SegmentIndex.erasureOf(SegmentIndex.read(segment)));
        }
        new ErasureFile(data, last + 1, erasure.lastSeq(), true).write(erasure, disk);
    }

    @Override
    public JournalStore.@Nullable PendingErase pending() throws IOException {
        List<ErasureFile> files = pendingFiles();
        if (files.isEmpty()) {
            return null;
        }
        disk.syncFolder(data.erasures()); // Whoever wrote the file may have failed before doing this.
        return new JournalStore.PendingErase(files.get(0).number(), files.get(0).read());
    }

    /** The checkpoint holds the sources' offsets, so its spare must not stay older than the erase either. */
    @Override
    public boolean isReady() throws IOException {
        synchronized (rewriter) {
            boolean isReady = CheckpointFile.secure(data, disk) > wasOpen;
            if (!isReady && space.isFull()) {
                throw Journal.full();
            }
            return isReady;
        }
    }

    @Override
    public void finish() throws IOException {
        for (ClosedSegment closed : data.closedSegments()) {
            synchronized (rewriter) {
                requireOpen();
                rewriter.erase(closed);
            }
        }
        synchronized (rewriter) {
            requireOpen();
            rewriter.close();
            deleteOtherCopies(data, disk);
        }
        for (ErasureFile file : pendingFiles()) {
            disk.rename(file.path(), file.finishedIn(data).path());
            disk.syncFolder(data.erasures());
        }
    }

    /** Ends a running erase after its current segment, because the lock on the data folder is about to be released. */
    void close() {
        isClosed = true;
    }

    private void requireOpen() throws IOException {
        if (isClosed) {
            throw new IOException("The server is stopping.");
        }
    }

    /** Deletes what may repeat a segment's bytes, for good. Nothing else may be changing the closed segments. */
    static void deleteOtherCopies(DataFolder data, Disk disk) throws IOException {
        for (Segment segment : data.segments()) {
            if (segment.edition() > 0) {
                SegmentFile.removeEarlier(segment, disk);
                disk.syncFolder(segment.folder());
            }
        }
        Retention.finishRemovals(data, disk);
        IoUtil.delete(data.rewriting().toFile(), false);
        disk.syncFolder(data.journal());
        if (Files.exists(data.setAside())) { // These bytes cannot be read as records, so they may be anyone's.
            IoUtil.delete(data.setAside().toFile(), false);
        }
        disk.syncFolder(data.root());
    }

    private List<ErasureFile> pendingFiles() throws IOException {
        return ErasureFile.all(data).stream().filter(ErasureFile::isPending).toList();
    }
}
