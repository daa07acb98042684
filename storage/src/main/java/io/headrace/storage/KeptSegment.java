package io.headrace.storage;

import io.headrace.core.journal.SteadyClock;
import io.headrace.engine.record.JournalTime;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One edition of a closed segment, as retention sees it. For one thread. */
final class KeptSegment {
    final Segment segment;
    final Segment next;
    final int edition;
    final long bytes;

    private @Nullable List<SegmentIndex.StreamPart> parts;
    private boolean isRead;

    KeptSegment(Segment segment, Segment next, int edition) {
        this.segment = segment;
        this.next = next;
        this.edition = edition;
        this.bytes = segment.file(edition).toFile().length();
    }

    long lastSeq() {
        return next.firstSeq() - 1;
    }

    /** No record of the segment is younger. */
    Duration age(SteadyClock clock) {
        return ageOf(next.micros(), clock);
    }

    static Duration ageOf(long micros, SteadyClock clock) {
        return Duration.between(new JournalTime().set(micros).instant(), clock.instant());
    }

    /** The streams that still have records in the segment, or null if it has no index to say so. */
    @Nullable
    List<SegmentIndex.StreamPart> parts() {
        if (!isRead) {
            SegmentIndex index = SegmentIndex.read(segment, edition);
            parts = index == null
                    ? null
                    : index.parts().stream()
                            .filter(SegmentIndex.StreamPart::hasRecords)
                            .toList();
            isRead = true;
        }
        return parts;
    }
}
