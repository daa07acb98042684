package io.headrace.storage;

import io.headrace.core.block.Block;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What the last segment holds after a crash. It only reads, so recovery and a reader without a server
 * reach the same verdict.
 *
 * <p>A break at or below the sequence known durable is damage: it stays where it is, and its
 * sequences stay taken. The first break above it is where the crash fell, and the journal ends there.
 *
 * @param end the offset where the journal ends; whatever follows was never known durable
 * @param nextSeq the sequence for the next record
 * @param micros the latest time up to the end
 * @param endsInDamage whether durable records are missing at the very end, so that what follows is their remains
 */
record Survey(Segment segment, long end, long nextSeq, long micros, boolean endsInDamage) {
    /** Surveys a segment, given a sequence that is known from elsewhere to have been durable. */
    static Survey of(Segment segment, long markedSeq) throws IOException {
        Continuity continuity = new Continuity(segment.firstSeq());
        List<Survey> breaks = new ArrayList<>();
        long knownDurable = markedSeq;
        long end = 0;
        long micros = segment.micros();
        try (SegmentScanner scanner = new SegmentScanner(segment)) {
            for (Block block = scanner.next(); block != null; block = scanner.next()) {
                knownDurable = Math.max(knownDurable, block.durableSeq());
                Continuity.BlockVerdict verdict = continuity.judge(block);
                if (verdict == Continuity.BlockVerdict.AFTER_GAP) {
                    breaks.add(new Survey(segment, end, continuity.nextSeq(), micros, false));
                }
                if (verdict != Continuity.BlockVerdict.ORPHAN) {
                    continuity.accept(block);
                    if (block.endsCommit()) {
                        end = scanner.end();
                        micros = block.micros();
                    }
                }
            }
        }
        breaks.add(new Survey(segment, end, continuity.nextSeq(), micros, false));
        for (Survey candidate : breaks) {
            if (candidate.nextSeq() > knownDurable) {
                return candidate;
            }
        }
        return new Survey(segment, end, knownDurable + 1, micros, true);
    }

    DurableMark mark() {
        return new DurableMark(nextSeq - 1, segment.place(end));
    }

    /** Whether nothing was ever stored in the segment. */
    boolean isEmpty() {
        return end == 0 && !endsInDamage;
    }
}
