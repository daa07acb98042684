package io.headrace.storage;

import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalStore;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the closed segments that are to be rewritten, and rewrites one at a time. Segments with expired streams go first.
 * Of the others the newest goes first, since retention will keep it longest, unless retention is waiting for an index.
 * Whatever else changes a closed segment synchronizes on this object.
 */
public final class Rewriter implements JournalStore.Compactor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Rewriter.class);

    /** Covers a step, with the zeros that are written ahead of it. */
    private static final long LEAST_FREE_BYTES = 2 << 20;

    /** A segment to rewrite, the streams that go from it, and how much of it will be left at most. */
    private record RewriteJob(ClosedSegment closed, Set<String> expired, long keptBytes) {
        int number() {
            return closed.segment().number();
        }
    }

    private final DataFolder data;
    private final Disk disk;
    private final Supplier<DurableMark> marks;
    private final boolean compresses;

    /** With less free, a rewrite could make the journal refuse senders. */
    private final long spareBytes;

    /** The segments that are yet to be looked at, oldest first. */
    private final ArrayDeque<RewriteJob> waiting = new ArrayDeque<>();

    /** By number, the segments from which retention has released streams. */
    private final TreeMap<Integer, RewriteJob> expiring = new TreeMap<>();

    /** The segments that cannot be rewritten, because they are damaged or hold nothing. */
    private final Set<Integer> skipped = new HashSet<>();

    private int openNumber;
    private boolean isOldestFirst;
    private @Nullable RewriteJob job;
    private @Nullable SegmentRewrite running;
    private long bytesBefore;
    private volatile long rewritten;
    private volatile long expiredBytes;

    Rewriter(DataFolder data, JournalSettings settings, Disk disk, Supplier<DurableMark> marks) {
        this.data = data;
        this.disk = disk;
        this.marks = marks;
        this.compresses = settings.compression() == JournalSettings.Compression.ZSTD;
        this.spareBytes = Space.marginOf(data, settings.reserve()) * 2;
    }

    @Override
    public long rewritten() {
        return rewritten;
    }

    @Override
    public synchronized boolean isBehind() {
        return waiting.size() > 1 || !expiring.isEmpty() || isOldestFirst;
    }

    @Override
    public synchronized boolean step() throws IOException {
        RewriteJob next = job != null ? job : choose();
        if (next == null || !hasRoomFor(next)) {
            close();
            return false;
        }
        job = next;
        Path folder = next.closed().segment().folder();
        try {
            if (!advance(next)) {
                return true;
            }
        } catch (DamageException damage) {
            if (Files.exists(folder) && skipped.add(next.number())) {
                LOG.warn("A damaged segment stays as it is, and is removed only whole. {}", damage.getMessage());
            }
        } catch (IOException | RuntimeException | Error e) {
            close();
            if (Files.exists(folder)) { // Otherwise retention has removed it meanwhile.
                putLast(next);
                throw e;
            }
        }
        close();
        waiting.remove(next);
        expiring.remove(next.number(), next);
        return true;
    }

    /** Abandons the running rewrite. */
    @Override
    public synchronized void close() {
        CloseHelper.close(running);
        running = null;
        job = null;
    }

    /** Has a later step take these streams out of a segment, after which it holds about {@code keptBytes}. */
    synchronized void expire(ClosedSegment closed, Set<String> streams, long keptBytes) {
        if (!skipped.contains(closed.segment().number())) {
            expiring.put(closed.segment().number(), new RewriteJob(closed, Set.copyOf(streams), keptBytes));
        }
    }

    /** The streams that a later step takes out of a segment. */
    synchronized Set<String> expiring(Segment segment) {
        RewriteJob planned = expiring.get(segment.number());
        return planned == null ? Set.of() : planned.expired();
    }

    /** Whether the segment will never get an index. */
    synchronized boolean hasSkipped(Segment segment) {
        return skipped.contains(segment.number());
    }

    synchronized void setOldestFirst(boolean isWanted) {
        isOldestFirst = isWanted;
    }

    /** The bytes that the expiry of single streams has freed. Safe for any thread. */
    long expiredBytes() {
        return expiredBytes;
    }

    /** Rewrites a segment now, if an erase touches it. */
    synchronized void erase(ClosedSegment closed) throws IOException {
        Removals removals = Removals.of(data, closed, SegmentIndex.read(closed.segment()), Set.of());
        if (!removals.isEmpty() && Files.exists(closed.segment().folder())) {
            close();
            try (SegmentRewrite rewrite = new SegmentRewrite(data, disk, closed, compresses, removals)) {
                rewrite.run();
            } finally {
                rewritten = rewritten() + 1;
            }
            skipped.remove(closed.segment().number());
        }
    }

    private @Nullable RewriteJob choose() throws IOException {
        findClosed();
        return expiring.values().stream()
                .filter(this::hasRoomFor)
                .findFirst()
                .orElse(isOldestFirst ? waiting.peekFirst() : waiting.peekLast());
    }

    /** An expiry may use the room that senders are refused for, since it is what makes more. */
    private boolean hasRoomFor(RewriteJob next) {
        long needed =
                next.expired().isEmpty() ? spareBytes : running == null ? Math.min(spareBytes, next.keptBytes()) : 0;
        return disk.freeBytes(data.root()) >= needed + LEAST_FREE_BYTES;
    }

    /** A segment that keeps failing must not hold up the others. Retention asks for an expiry again. */
    private void putLast(RewriteJob failed) {
        expiring.remove(failed.number(), failed);
        if (waiting.remove(failed)) {
            if (isOldestFirst) {
                waiting.addLast(failed);
            } else {
                waiting.addFirst(failed);
            }
        }
    }

    /** Returns whether the segment needs no more steps. */
    private boolean advance(RewriteJob next) throws IOException {
        Segment segment = next.closed().segment();
        if (running == null) {
            SegmentFile.removeEarlier(segment, disk);
            SegmentIndex index = SegmentIndex.read(segment);
            if (next.expired().isEmpty() && index != null && (index.isCompressed() || !compresses)) {
                return true;
            }
            bytesBefore = next.expired().isEmpty() ? 0 : segment.bytes();
            running = new SegmentRewrite(
                    data, disk, next.closed(), compresses, Removals.of(data, next.closed(), index, next.expired()));
        }

        if (!running.step()) {
            return false;
        }
        if (segment.edition() == 0) {
            skipped.add(segment.number());
        }
        expiredBytes = expiredBytes() + Math.max(0, bytesBefore - segment.bytes());
        rewritten = rewritten() + 1;
        return true;
    }

    private void findClosed() throws IOException {
        int open = Segment.numberOf(marks.get().place());
        if (open != openNumber) {
            IoUtil.delete(data.rewriting().toFile(), true);
            List<ClosedSegment> segments = data.closedSegments();
            int oldest = segments.isEmpty() ? open : segments.get(0).segment().number();
            segments.stream()
                    .filter(closed -> closed.segment().number() >= openNumber
                            && closed.segment().number() < open)
                    .forEach(closed -> waiting.add(new RewriteJob(closed, Set.of(), 0)));
            waiting.removeIf(each -> each.number() < oldest);
            skipped.removeIf(number -> number < oldest);
            openNumber = open;
        }
    }
}
