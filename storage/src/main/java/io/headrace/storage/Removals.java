package io.headrace.storage;

import io.headrace.core.journal.Erasure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the next rewrite of a segment takes out of it.
 *
 * @param expired the streams whose records all go
 * @param erasures the erases that touch the segment, and that its edition has not had
 * @param lastErasure the number of the last erase that the new edition will have had
 * @param dropsRemains whether an erase wants the remains of records gone that a repair has given up
 */
record Removals(Set<String> expired, List<Erasure> erasures, int lastErasure, boolean dropsRemains) {
    /** {@code index} is that of the segment's highest edition. */
    static Removals of(DataFolder data, ClosedSegment closed, @Nullable SegmentIndex index, Set<String> expired)
            throws IOException {
        long firstSeq = closed.segment().firstSeq();
        int applied = SegmentIndex.erasureOf(index);
        int last = applied;
        List<Erasure> erasures = new ArrayList<>();
        for (ErasureFile file : ErasureFile.all(data)) {
            last = Math.max(last, file.number());
            Erasure erasure = file.number() > applied && file.lastSeq() >= firstSeq ? file.read() : null;
            if (erasure != null && erasure.touches(firstSeq, closed.nextSeq() - 1)) {
                erasures.add(erasure);
            }
        }
        boolean dropsRemains = last > applied
                && LostRanges.read(data).ranges().stream()
                        .anyMatch(lost -> lost.lastSeq() >= firstSeq && lost.firstSeq() < closed.nextSeq());
        return new Removals(expired, erasures, last, dropsRemains);
    }

    boolean isEmpty() {
        return expired.isEmpty() && erasures.isEmpty() && !dropsRemains;
    }
}
