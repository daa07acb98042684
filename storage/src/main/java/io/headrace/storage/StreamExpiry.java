package io.headrace.storage;

import static io.headrace.storage.RetentionLimits.exceeds;
import static java.util.Objects.requireNonNullElse;

import io.headrace.core.journal.Holds;
import io.headrace.core.journal.SteadyClock;
import io.headrace.storage.SegmentIndex.StreamPart;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * One look at the segments that cannot go whole, oldest first. It has the rewriter take out each stream that is over its
 * limits, or over the journal's, unless a flow still needs that stream.
 */
final class StreamExpiry {

    /** The flows that keep a stream over its limits. */
    final Set<String> holders = new TreeSet<>();

    /** For each stream, the last sequence that a size limit of half as much would remove. */
    final Map<String, Long> nearlyDueSeqs = new HashMap<>();

    private final RetentionLimits limits;
    private final Rewriter rewriter;
    private final Holds holds;
    private final SteadyClock clock;
    private final long lastSeq;

    /** What each stream has in the current segment and the later ones. */
    private final Map<String, Long> streamBytes = new HashMap<>();

    /** A stream loses its oldest records only, so these keep all that follow. */
    private final Set<String> keptStreams = new HashSet<>();

    /** The journal's size after the current segment. */
    private long laterBytes;

    StreamExpiry(
            RetentionLimits limits,
            Rewriter rewriter,
            Holds holds,
            SteadyClock clock,
            long lastSeq,
            long journalBytes) {
        this.limits = limits;
        this.rewriter = rewriter;
        this.holds = holds;
        this.clock = clock;
        this.lastSeq = lastSeq;

        this.laterBytes = journalBytes;
    }

    /** Returns whether it had to stop at a segment that has no index yet. */
    boolean run(Collection<KeptSegment> segments) throws IOException {
        for (KeptSegment kept : segments) {
            requireNonNullElse(kept.parts(), List.<StreamPart>of())
                    .forEach(part -> streamBytes.merge(part.stream(), part.bytes(), Long::sum));
        }
        for (KeptSegment kept : segments) {
            List<StreamPart> parts = kept.parts();
            laterBytes -= kept.bytes;
            if (parts != null) {
                expireFrom(kept, parts);
            } else if (!rewriter.hasSkipped(kept.segment)) {
                return true;
            }
        }
        return false;
    }

    private void expireFrom(KeptSegment kept, List<StreamPart> parts) throws IOException {
        Set<String> planned = rewriter.expiring(kept.segment);
        Set<String> released = new HashSet<>(planned);
        boolean isOverCap = exceeds(kept.bytes + laterBytes, limits.journal().bytes());
        for (StreamPart part : parts) {
            if (!released.contains(part.stream())) {
                boolean goes =
                        !keptStreams.contains(part.stream()) && (isOverCap || isDue(kept, part)) && isReleased(part);
                (goes ? released : keptStreams).add(part.stream());
            }
            if (exceeds(2 * bytesOf(part), limits.own(part.stream()).bytes())) {
                nearlyDueSeqs.put(part.stream(), part.lastSeq());
            }
            streamBytes.merge(part.stream(), -part.bytes(), Long::sum);
        }
        long freed = parts.stream()
                .filter(part -> released.contains(part.stream()))
                .mapToLong(SegmentIndex.StreamPart::bytes)
                .sum();

        if (released.size() > planned.size()) {
            rewriter.expire(new ClosedSegment(kept.segment, kept.next.firstSeq()), released, kept.bytes - freed);
        }
    }

    private long bytesOf(StreamPart part) {
        return streamBytes.getOrDefault(part.stream(), 0L);
    }

    /** Under the journal's age a stream waits for the segment's end, so that the segment can go whole if nothing holds it. */
    private boolean isDue(KeptSegment kept, StreamPart part) {
        JournalSettings.Retain own = limits.own(part.stream());
        Duration age = own.age() == null ? kept.age(clock) : KeptSegment.ageOf(part.lastMicros(), clock);
        return exceeds(bytesOf(part), own.bytes()) || (exceeds(age, limits.ageOf(part.stream())) && clock.mayExpire());
    }

    private boolean isReleased(StreamPart part) throws IOException {

        List<String> flows = holds.release(
                part.stream(),
                new Holds.Stretch(
                        part.lastSeq(),
                        lastSeq - part.lastSeq(),
                        laterBytes,
                        KeptSegment.ageOf(part.lastMicros(), clock)));
        holders.addAll(flows);
        return flows.isEmpty();
    }
}
