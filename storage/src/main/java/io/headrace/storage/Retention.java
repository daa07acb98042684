package io.headrace.storage;

import static io.headrace.storage.RetentionLimits.exceeds;

import io.headrace.core.journal.Holds;
import io.headrace.core.journal.JournalStore;
import io.headrace.core.journal.SteadyClock;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the oldest segments, each whole, once the settings and the flows allow it, and leaves single streams in the others
 * to {@link StreamExpiry}. One thread calls {@link #sweep}.
 *
 * <p>A segment goes only when a sound checkpoint stands for it. It leaves by a rename that is synced before the next
 * one, so a crash at any point leaves a journal without gaps.
 */
public final class Retention implements JournalStore.Pruner {

    private static final String LEAVING = "removed-";
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

    private final DataFolder data;
    private final RetentionLimits limits;
    private final Disk disk;
    private final OpenSegment head;
    private final Rewriter rewriter;
    private final ArrayDeque<KeptSegment> closed = new ArrayDeque<>();
    private @Nullable Segment open;
    private long closedBytes;
    private long surveyedRewrites;
    private Map<String, Long> nearlyDueSeqs = Map.of();

    /** The segment that the checkpoint was last seen to precede. */
    private int checkpointed;

    private volatile List<String> heldBy = List.of();
    private volatile List<String> warnings = List.of();
    private final LongAdder removedBytes = new LongAdder();

    Retention(DataFolder data, RetentionLimits limits, Disk disk, OpenSegment head, Rewriter rewriter) {
        this.data = data;
        this.limits = limits;
        this.disk = disk;
        this.head = head;
        this.rewriter = rewriter;
    }

    @Override
    public List<String> heldBy() {
        return heldBy;
    }

    @Override
    public List<String> warnings() {
        return warnings;
    }

    @Override
    public long removedBytes() {
        return removedBytes.sum() + rewriter.expiredBytes();
    }

    /** Removes what is due. */
    @Override
    public void sweep(Holds holds, SteadyClock clock) throws IOException {
        synchronized (rewriter) {
            DurableMark mark = head.mark();
            Segment newest = survey(Segment.numberOf(mark.place()));
            foresee(holds, mark, clock);
            List<String> holders = removeWhole(holds, mark, clock);
            boolean needsIndex = false;
            if (limits.hasStreamLimits() || !holders.isEmpty()) {
                StreamExpiry expiry = new StreamExpiry(limits, rewriter, holds, clock, mark.seq(), bytesThrough(mark));
                needsIndex = expiry.run(closed);
                nearlyDueSeqs = expiry.nearlyDueSeqs;
                // Without an index, a flow may need any of a segment's records.
                boolean isUnknown = closed.stream()
                        .anyMatch(kept -> kept.parts() == null && isOverLimits(kept, bytesThrough(mark), clock));
                expiry.holders.addAll(isUnknown ? holders : List.of());
                holders = List.copyOf(expiry.holders);
                rollIfDue(newest, clock);
            }
            rewriter.setOldestFirst(needsIndex);
            heldBy = holders;
        }
    }

    /** Deletes the folders of segments whose removal was cut off. */
    static void finishRemovals(DataFolder data, Disk disk) throws IOException {
        try (DirectoryStream<Path> left = Files.newDirectoryStream(data.journal(), LEAVING + "[0-9]*")) {
            for (Path folder : left) {
                disk.syncFolder(data.journal()); // The process that renamed it may have died before doing this.
                IoUtil.delete(folder.toFile(), true);
            }
        }
    }

    private long bytesThrough(DurableMark mark) {
        return closedBytes + Segment.offsetOf(mark.place());
    }

    /** Returns the flows that hold the oldest segment back. */
    private List<String> removeWhole(Holds holds, DurableMark mark, SteadyClock clock) throws IOException {
        while (!closed.isEmpty()) {
            KeptSegment oldest = closed.getFirst();
            long bytes = bytesThrough(mark);
            if (!isOverLimits(oldest, bytes, clock) || !isCheckpointed(oldest.next)) {
                break;
            }
            List<String> holders = holds.release(new Holds.Stretch(
                    oldest.lastSeq(), mark.seq() - oldest.lastSeq(), bytes - oldest.bytes, oldest.age(clock)));
            if (!holders.isEmpty()) {
                return holders;
            }
            remove(oldest);
        }
        return List.of();
    }

    private boolean isOverLimits(KeptSegment kept, long journalBytes, SteadyClock clock) {
        Duration age = kept.age(clock);
        return exceeds(journalBytes, limits.journal().bytes())
                || (exceeds(age, limits.journal().age()) && clock.mayExpire() && !hasLongerLivedStream(kept, age));
    }

    private boolean hasLongerLivedStream(KeptSegment kept, Duration age) {
        if (!limits.keepsAnyStreamAt(age)) {
            return false;
        }
        List<SegmentIndex.StreamPart> parts = kept.parts();
        return parts == null || parts.stream().anyMatch(part -> !exceeds(age, limits.ageOf(part.stream())));
    }

    /** A stream can expire only from a closed segment, so its limits also say how long one with its records stays open. */
    private void rollIfDue(Segment newest, SteadyClock clock) {
        long micros = KeptSegment.ageOf(newest.micros(), clock).toMillis() * 1000;
        head.streamBytes().forEach((stream, bytes) -> {
            JournalSettings.Retain own = limits.own(stream);
            if (bytes >= own.segmentBytes() || micros >= own.segmentMicros()) {
                head.requestRoll(newest.number());
            }
        });
    }

    private void foresee(Holds holds, DurableMark mark, SteadyClock clock) throws IOException {
        Map<Optional<Duration>, Long> byAge = new HashMap<>();
        List<String> now = holds.foresee(stream -> Math.max(
                nearlyDueSeqs.getOrDefault(stream, 0L),
                byAge.computeIfAbsent(
                        Optional.ofNullable(limits.ageOf(stream)),
                        age -> nearlyDueSeq(age.orElse(null), mark, clock))));
        now.stream().filter(warning -> !warnings.contains(warning)).forEach(LOG::warn);
        warnings = now;
    }

    /** The records that are to go next are those that limits of half the size would remove now. */
    private long nearlyDueSeq(@Nullable Duration mostAge, DurableMark mark, SteadyClock clock) {
        long bytes = bytesThrough(mark);
        long throughSeq = 0;
        for (KeptSegment kept : closed) {
            if (!exceeds(2 * bytes, limits.journal().bytes())
                    && !(exceeds(kept.age(clock).multipliedBy(2), mostAge) && clock.mayExpire())) {
                break;
            }
            throughSeq = kept.lastSeq();
            bytes -= kept.bytes;
        }
        return throughSeq;
    }

    /** Returns the open segment. The folder is listed only after a roll or a rewrite. */
    private Segment survey(int openNumber) throws IOException {
        if (open == null || open.number() != openNumber || surveyedRewrites != rewriter.rewritten()) {
            finishRemovals(data, disk);
            open = null;
            surveyedRewrites = rewriter.rewritten();
            Map<Segment, KeptSegment> known = new HashMap<>();
            closed.forEach(kept -> known.put(kept.segment, kept));
            closed.clear();
            List<Segment> segments = data.segments().stream()
                    .filter(each -> each.number() <= openNumber)
                    .toList();
            for (int i = 0; i + 1 < segments.size(); i++) {
                KeptSegment kept = known.get(segments.get(i));
                int edition = segments.get(i).edition();
                closed.add(
                        kept != null && kept.edition == edition
                                ? kept
                                : new KeptSegment(segments.get(i), segments.get(i + 1), edition));
            }
            closedBytes = closed.stream().mapToLong(kept -> kept.bytes).sum();
            open = segments.get(segments.size() - 1);
        }
        return open;
    }

    private boolean isCheckpointed(Segment next) throws IOException {
        if (checkpointed < next.number()) {
            checkpointed = CheckpointFile.secure(data, disk);
        }
        return checkpointed >= next.number();
    }

    private void remove(KeptSegment oldest) throws IOException {
        Segment segment = oldest.segment;
        Path leaving = data.journal().resolve(LEAVING + segment.number());
        if (Files.exists(segment.folder())) {
            disk.rename(segment.folder(), leaving);
        }
        disk.syncFolder(data.journal());
        IoUtil.delete(leaving.toFile(), true);
        closed.removeFirst();
        closedBytes -= oldest.bytes;
        removedBytes.add(oldest.bytes);
        LOG.debug("Removed {}", segment.folder());
    }
}
