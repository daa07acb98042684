package io.headrace.storage;

import static java.util.Objects.requireNonNull;

import io.headrace.core.journal.Holds;
import io.headrace.core.journal.JournalStore;
import io.headrace.core.journal.SteadyClock;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.io.Disk;
import io.headrace.engine.record.JournalTime;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the oldest segments, each whole, once the settings and the flows allow it. One thread calls {@link #sweep}.
 *
 * <p>A segment goes only when a sound checkpoint stands for it. It leaves by a rename that is synced before the next
 * one, so a crash at any point leaves a journal without gaps.
 */
public final class Retention implements JournalStore.Pruner {
    private static final String LEAVING = "removed-";
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

    private record Sized(Segment segment, long bytes) {}

    private final DataFolder data;
    private final JournalSettings.Retain retain;
    private final Disk disk;
    private final Supplier<DurableMark> marks;

    /** Counts the rewrites, each of which changes a segment's size. */
    private final LongSupplier rewritten;

    private final ArrayDeque<Sized> closed = new ArrayDeque<>();
    private @Nullable Segment open;
    private long closedBytes;
    private long surveyedRewrites;

    /** The segment that the checkpoint was last seen to precede. */
    private int checkpointed;

    private volatile List<String> heldBy = List.of();
    private volatile List<String> warnings = List.of();
    private volatile long removedBytes;

    Retention(
            DataFolder data,
            JournalSettings.Retain retain,
            Disk disk,
            Supplier<DurableMark> marks,
            LongSupplier rewritten) {
        this.data = data;
        this.retain = retain;
        this.disk = disk;
        this.marks = marks;
        this.rewritten = rewritten;
    }

    /** The flows that keep the journal over its limits. */
    @Override
    public List<String> heldBy() {
        return heldBy;
    }

    /** What an operator should know about the records that are to go next. */
    @Override
    public List<String> warnings() {
        return warnings;
    }

    @Override
    public long removedBytes() {
        return removedBytes;
    }

    /** Removes what is due. */
    @Override
    public void sweep(Holds holds, SteadyClock clock) throws IOException {
        DurableMark mark = marks.get();
        Segment newest = survey(Segment.numberOf(mark.place()));
        foresee(holds, mark, newest, clock);
        List<String> holders = List.of();
        while (!closed.isEmpty() && holders.isEmpty()) {
            Sized oldest = closed.getFirst();
            Segment next =
                    closed.stream().skip(1).findFirst().map(Sized::segment).orElse(newest);
            long bytes = closedBytes + Segment.offsetOf(mark.place());
            Duration age = ageOf(next, clock);
            if (!isDue(bytes, age, clock) || !isCheckpointed(next)) {
                break;
            }
            long lastSeq = next.firstSeq() - 1;
            holders = holds.release(new Holds.Stretch(lastSeq, mark.seq() - lastSeq, bytes - oldest.bytes(), age));
            if (holders.isEmpty()) {
                remove(oldest);
            }
        }
        heldBy = holders;
    }

    /** The records that are to go next are those that limits of half the size would remove now. */
    private void foresee(Holds holds, DurableMark mark, Segment newest, SteadyClock clock) throws IOException {
        long bytes = closedBytes + Segment.offsetOf(mark.place());
        long throughSeq = 0;
        List<Sized> oldestFirst = List.copyOf(closed);
        for (int i = 0; i < oldestFirst.size(); i++) {
            Segment next = i + 1 < oldestFirst.size() ? oldestFirst.get(i + 1).segment() : newest;
            if (!isDue(2 * bytes, ageOf(next, clock).multipliedBy(2), clock)) {
                break;
            }
            throughSeq = next.firstSeq() - 1;
            bytes -= oldestFirst.get(i).bytes();
        }
        List<String> now = holds.foresee(throughSeq);
        now.stream().filter(warning -> !warnings.contains(warning)).forEach(LOG::warn);
        warnings = now;
    }

    /** The age of the records that precede this segment. */
    private static Duration ageOf(Segment next, SteadyClock clock) {
        return Duration.between(new JournalTime().set(next.micros()).instant(), clock.instant());
    }

    private boolean isDue(long bytes, Duration age, SteadyClock clock) {
        ByteSize mostBytes = retain.bytes();
        Duration mostAge = retain.age();
        return (mostBytes != null && bytes > mostBytes.bytes())
                || (mostAge != null && age.compareTo(mostAge) > 0 && clock.mayExpire());
    }

    /** Returns the open segment. The folder is listed only after a roll or a rewrite. */
    private Segment survey(int openNumber) throws IOException {
        if (open == null || open.number() != openNumber || surveyedRewrites != rewritten.getAsLong()) {
            finishRemovals();
            surveyedRewrites = rewritten.getAsLong();
            closed.clear();
            closedBytes = 0;
            for (Segment segment : data.segments()) {
                if (segment.number() < openNumber) {
                    closed.add(new Sized(segment, segment.bytes()));
                    closedBytes += closed.getLast().bytes();
                } else if (segment.number() == openNumber) {
                    open = segment;
                }
            }
        }
        return requireNonNull(open);
    }

    private boolean isCheckpointed(Segment next) throws IOException {
        if (checkpointed < next.number()) {
            checkpointed = CheckpointFile.secure(data, disk);
        }
        return checkpointed >= next.number();
    }

    private void remove(Sized oldest) throws IOException {
        Segment segment = oldest.segment();
        Path leaving = data.journal().resolve(LEAVING + segment.number());
        if (Files.exists(segment.folder())) {
            disk.rename(segment.folder(), leaving);
        }
        disk.syncFolder(data.journal());
        IoUtil.delete(leaving.toFile(), true);
        closed.removeFirst();
        closedBytes -= oldest.bytes();
        removedBytes = removedBytes() + oldest.bytes();
        LOG.debug("Removed {}", segment.folder());
    }

    private void finishRemovals() throws IOException {
        try (DirectoryStream<Path> left = Files.newDirectoryStream(data.journal(), LEAVING + "[0-9]*")) {
            for (Path folder : left) {
                disk.syncFolder(data.journal()); // The process that renamed it may have died before doing this.
                IoUtil.delete(folder.toFile(), true);
            }
        }
    }
}
