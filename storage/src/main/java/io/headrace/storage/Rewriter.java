package io.headrace.storage;

import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalStore;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the closed segments that are to be compressed and indexed, and rewrites one at a time. The newest goes first,
 * since retention will keep it longest. The thread that runs retention calls it.
 */
public final class Rewriter implements JournalStore.Compactor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Rewriter.class);

    /** A closed segment, and where the next one starts. */
    private record Closed(Segment segment, long nextSeq) {}

    private final DataFolder data;
    private final Disk disk;
    private final Supplier<DurableMark> marks;
    private final boolean compresses;

    /** With less free, a rewrite could make the journal refuse senders. */
    private final long neededBytes;

    /** The segments that are yet to be looked at, oldest first. */
    private final ArrayDeque<Closed> waiting = new ArrayDeque<>();

    private int openNumber;
    private @Nullable SegmentRewrite running;
    private volatile long rewritten;

    Rewriter(DataFolder data, JournalSettings settings, Disk disk, Supplier<DurableMark> marks) {
        this.data = data;
        this.disk = disk;
        this.marks = marks;
        this.compresses = settings.compression() == JournalSettings.Compression.ZSTD;
        this.neededBytes = Space.marginOf(data, settings.reserve()) * 2 + 2L * SegmentRewrite.STEP_BYTES;
    }

    @Override
    public long rewritten() {
        return rewritten;
    }

    @Override
    public synchronized boolean step() throws IOException {
        if (running == null) {
            findClosed();
        }
        Closed newest = waiting.peekLast();
        if (newest == null || disk.freeBytes(data.root()) < neededBytes) {
            close();
            return false;
        }
        boolean isOver = true;
        try {
            isOver = advance(newest);
        } catch (DamageException damage) {
            if (Files.exists(newest.segment().folder())) {
                LOG.warn("A damaged segment stays as it is, uncompressed. {}", damage.getMessage());
            }
        } catch (IOException | RuntimeException | Error e) {
            close();
            if (Files.exists(newest.segment().folder())) { // Otherwise retention has removed it meanwhile.
                waiting.addFirst(waiting.removeLast());
                throw e;
            }
        }
        if (isOver) {
            close();
            waiting.removeLast();
        }
        return true;
    }

    /** Abandons the running rewrite. */
    @Override
    public synchronized void close() {
        CloseHelper.close(running);
        running = null;
    }

    /** Returns whether the segment needs no more steps. */
    private boolean advance(Closed closed) throws IOException {
        Segment segment = closed.segment();
        if (running == null) {
            SegmentFile.removeEarlier(segment, disk);
            SegmentIndex index = SegmentIndex.read(segment, segment.edition());
            if (index != null && (index.isCompressed() || !compresses)) {
                return true;
            }
            running = new SegmentRewrite(data, disk, segment, closed.nextSeq(), compresses);
        }
        boolean isComplete = running.step();
        if (isComplete) {
            rewritten = rewritten() + 1;
        }
        return isComplete;
    }

    private void findClosed() throws IOException {
        int open = Segment.numberOf(marks.get().place());
        if (open != openNumber) {
            IoUtil.delete(data.rewriting().toFile(), true);
            List<Segment> segments = data.segments();
            for (int i = 0; i + 1 < segments.size(); i++) {
                int number = segments.get(i).number();
                if (number >= openNumber && number < open) {
                    waiting.add(new Closed(segments.get(i), segments.get(i + 1).firstSeq()));
                }
            }
            waiting.removeIf(
                    closed -> closed.segment().number() < segments.get(0).number());
            openNumber = open;
        }
    }
}
