package io.headrace.storage;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockCursor;
import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.RemovedException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads blocks across segments up to the durable mark, and names every sequence that is missing on the way. */
final class SegmentCursor implements BlockCursor {
    /** A seek stops bisecting when this little is left to read through. */
    private static final int NEAR_BYTES = 256 << 10;

    /** Some block starts within this distance of any offset in a sound segment. */
    private static final int PROBE_BYTES = Block.MAX_BYTES + (16 << 10);

    private final DataFolder data;
    private final Supplier<DurableMark> marks;
    private final JournalBound from;
    private final SegmentScanner scanner;
    private final Continuity continuity;
    private final ArrayDeque<Segment> later = new ArrayDeque<>();
    private DurableMark mark;
    private @Nullable Block afterGap;
    private Segment lastSound;
    private @Nullable Predicate<String> streams;

    /** In a segment that has an index, the runs that have the wanted streams. */
    private SegmentIndex.@Nullable Selection wanted;

    private boolean begun;

    /** The end of the last whole commit, and the places around the gap that was last reported. */
    private long soundPlace;

    private long gapStart;
    private long gapEnd;

    /** Opens near the first record of this segment that reaches {@code from}. */
    SegmentCursor(DataFolder data, Segment first, JournalBound from, Supplier<DurableMark> marks) throws IOException {
        this.data = data;
        this.marks = marks;
        this.from = from;
        this.mark = marks.get();
        this.continuity = new Continuity(first.firstSeq());
        this.scanner = new SegmentScanner(first);
        this.lastSound = first;
        try {
            applyMark();
            seek();
            soundPlace = first.place(scanner.end());
        } catch (IOException | RuntimeException e) {
            scanner.close();
            throw e;
        }
    }

    /** A cursor over one closed segment, which ends before this sequence. */
    static SegmentCursor within(DataFolder data, Segment segment, long nextSeq) throws IOException {
        DurableMark end = new DurableMark(nextSeq - 1, segment.place(Segment.offsetOf(-1)));
        return new SegmentCursor(data, segment, JournalBound.START, () -> end);
    }

    /** Lets the cursor pass over commits of other streams, where an index tells them apart. Call it first. */
    SegmentCursor only(Predicate<String> wantedStreams) {
        streams = wantedStreams;
        select();
        return this;
    }

    @Override
    public @Nullable Block next() throws IOException {
        while (true) {
            if (wanted != null
                    && afterGap == null
                    && soundPlace == scanner.segment().place(scanner.end())) {
                moveTo(wanted.nextFrom(scanner.end()));
            }
            Block block = afterGap != null ? afterGap : scanner.next();
            afterGap = null;
            if (block == null) {
                if (!moveOn()) {
                    return null;
                }
                continue;
            }
            Continuity.BlockVerdict verdict = continuity.judge(block);
            if (verdict == Continuity.BlockVerdict.FOLLOWS) {
                continuity.accept(block);
                begun = true;
                soundPlace = block.endsCommit() ? scanner.segment().place(scanner.end()) : soundPlace;
                return block;
            }
            if (verdict == Continuity.BlockVerdict.AFTER_GAP) {
                afterGap = block;
                skipTo(block.firstSeq(), block.micros(), scanner.segment().place(scanner.offset()));
            }
        }
    }

    long gapStart() {
        return gapStart;
    }

    long gapEnd() {
        return gapEnd;
    }

    @Override
    public void close() throws IOException {
        scanner.close();
    }

    /** Goes to the next segment or a newer mark. Returns false if there is neither. */
    private boolean moveOn() throws IOException {
        Segment next = scanner.segment().number() < Segment.numberOf(mark.place()) ? nextSegment() : null;
        if (next != null) {
            scanner.open(next);
            applyMark();
            select();
            try {
                skipTo(next.firstSeq(), next.micros(), next.place(0));
            } finally {
                lastSound = next;
                soundPlace = next.place(0);
            }
            return true;
        }
        skipTo(mark.seq() + 1, Long.MAX_VALUE, mark.place());
        DurableMark newer = marks.get();
        if (newer.equals(mark)) {
            return false;
        }
        mark = newer;
        applyMark();
        return true;
    }

    /** Passes over missing records, none later than {@code micros}, and reports them unless they precede the range or were given up. */
    private void skipTo(long seq, long micros, long place) throws IOException {
        long firstMissing = continuity.nextSeq();
        if (seq <= firstMissing) {
            return;
        }
        continuity.skipTo(seq);
        if (!from.isReachedBy(seq - 1, micros) || LostRanges.read(data).cover(firstMissing, seq - 1)) {
            return;
        }
        long firstKept = data.segments().stream()
                .mapToLong(Segment::firstSeq)
                .findFirst()
                .orElse(1);
        if (firstKept <= firstMissing) {
            gapStart = soundPlace;
            gapEnd = place;
            throw new DamageException(firstMissing, seq - 1, lastSound.file().toString());
        }
        if (begun || from != JournalBound.START) { // The oldest record that is kept is still to come.
            throw new RemovedException(firstKept);
        }
    }

    private @Nullable Segment nextSegment() throws IOException {
        if (later.isEmpty()) {
            int current = scanner.segment().number();
            data.segments().stream()
                    .filter(segment -> segment.number() > current)
                    .forEach(later::add);
        }
        return later.poll();
    }

    private void applyMark() throws IOException {
        int order = Integer.compare(scanner.segment().number(), Segment.numberOf(mark.place()));
        scanner.limit(order < 0 ? SegmentScanner.NO_LIMIT : order == 0 ? Segment.offsetOf(mark.place()) : 0);
    }

    private void select() {
        SegmentIndex index = scanner.index();
        wanted = index == null || streams == null ? null : index.select(streams);
    }

    private void moveTo(SegmentIndex.Run run) {
        scanner.moveTo(run.offset());
        continuity.skipTo(run.firstSeq());
        soundPlace = scanner.segment().place(run.offset());
    }

    /** Moves to a commit's first block that has nothing of the range before it. */
    private void seek() throws IOException {
        if (!from.isReachedBy(continuity.nextSeq(), scanner.segment().micros())) {
            SegmentIndex index = scanner.index();
            if (index == null) {
                bisect();
            } else {
                moveTo(index.runAt(from));
            }
        }
    }

    private void bisect() throws IOException {
        long start = 0;
        long low = 0;
        long high = scanner.size();
        while (high - low > NEAR_BYTES) {
            long middle = (low + high) / 2;
            scanner.moveTo(middle);
            Block block = scanner.nextStartingBefore(Math.min(high, middle + PROBE_BYTES));
            if (block == null || from.isReachedBy(block.firstSeq() - 1, block.micros())) {
                high = middle;
            } else {
                low = scanner.end();
                if (block.fragment() == 0) {
                    start = scanner.offset();
                    continuity.skipTo(block.firstSeq());
                }
            }
        }
        scanner.moveTo(start);
    }
}
