package io.headrace.storage;

import io.headrace.core.block.BlockCursor;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.journal.ExpiredStreams;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.journal.JournalStore.Extent;
import io.headrace.core.journal.RemovedException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads a data folder, whether or not a server is writing it. It opens nothing for writing. */
public final class FolderReader implements JournalReader {

    private record Stopped(DurableMark mark, long tailBytes) {}

    @FunctionalInterface
    private interface RunVisitor {
        void visit(String stream, long records, long lastSeq);
    }

    private final DataFolder data;
    private final String id;
    private final Supplier<DurableMark> marks;
    private final long tailBytes;

    FolderReader(DataFolder data, String id, Supplier<DurableMark> marks, long tailBytes) {
        this.data = data;
        this.id = id;
        this.marks = marks;
        this.tailBytes = tailBytes;
    }

    /**
     * With a server running, the reader obeys its durable mark. Without one the mark may be behind, so
     * the reader shows what recovery would keep, having synced it.
     */
    public static FolderReader open(Path folder) throws IOException {
        DataFolder data = new DataFolder(folder);
        String id = data.readId();
        MarkFile file = MarkFile.forReading(data);
        Optional<Stopped> stopped = FolderLock.unlessServed(data, () -> survey(data, file.read()));
        if (stopped.isEmpty()) {
            return new FolderReader(data, id, file::read, 0);
        }
        DurableMark surveyed = stopped.get().mark();
        Supplier<DurableMark> marks = () -> {
            DurableMark live = file.read();
            return live.seq() > surveyed.seq() ? live : surveyed;
        };
        return new FolderReader(data, id, marks, stopped.get().tailBytes());
    }

    /** Whether a server has this folder now. */
    public static boolean isServed(Path folder) throws IOException {
        return Files.isDirectory(folder)
                && FolderLock.unlessServed(new DataFolder(folder), () -> true).isEmpty();
    }

    /** The id that tells this journal from every other. */
    public String id() {
        return id;
    }

    /** Bytes after the end of a stopped journal, which the next start will set aside. */
    public long tailBytes() {
        return tailBytes;
    }

    /** The files in which earlier starts kept such bytes. */
    public List<Path> setAside() throws IOException {
        try (Stream<Path> files = Files.list(data.setAside())) {
            return files.sorted().toList();
        } catch (NoSuchFileException none) {
            return List.of();
        }
    }

    @Override
    public long durableSeq() {
        return marks.get().seq();
    }

    @Override
    public long firstSeq() throws IOException {
        List<Segment> segments = data.segments();
        return segments.isEmpty() ? 1 : segments.get(0).firstSeq();
    }

    /** The ranges that a repair has given up on, as far as the journal still reaches back to them. */
    public List<LostRanges.Range> lost() throws IOException {
        long firstSeq = firstSeq();
        return LostRanges.read(data).ranges().stream()
                .filter(range -> range.lastSeq() >= firstSeq)
                .toList();
    }

    @Override
    public BlockCursor openAt(JournalBound from) throws IOException {
        return cursorAt(from);
    }

    @Override
    public BlockCursor openAt(JournalBound from, Predicate<String> streams) throws IOException {
        return cursorAt(from).only(streams);
    }

    @Override
    public ExpiredStreams expired() throws IOException {
        return ExpiredFile.read(data);
    }

    @Override
    public Map<String, Long> count(long afterSeq, long throughSeq) throws IOException {
        Map<String, Long> counts = new HashMap<>();
        long nextSeq = Math.max(afterSeq + 1, firstSeq());
        for (ClosedSegment closed : data.closedSegments()) {
            boolean overlaps = closed.nextSeq() > nextSeq && closed.segment().firstSeq() <= throughSeq;
            SegmentIndex index = overlaps ? SegmentIndex.read(closed.segment()) : null;
            LostRanges.Range counted = index == null ? null : index.count(nextSeq, throughSeq, counts);
            if (counted != null) {
                countByReading(nextSeq, counted.firstSeq() - 1, counts);
                nextSeq = counted.lastSeq() + 1;
            }
        }
        countByReading(nextSeq, throughSeq, counts);
        return counts;
    }

    @Override
    public Map<String, Long> lastSeqs(long afterSeq, long throughSeq) throws IOException {
        Map<String, Long> lastSeqs = new HashMap<>();
        for (ClosedSegment closed : data.closedSegments()) {
            if (closed.nextSeq() > afterSeq + 1 && closed.segment().firstSeq() <= throughSeq) {
                SegmentIndex index = SegmentIndex.read(closed.segment());
                if (index == null) {
                    visitRuns(
                            closed.segment().firstSeq(),
                            closed.nextSeq() - 1,
                            (stream, records, lastSeq) -> lastSeqs.put(stream, lastSeq));
                } else {
                    index.parts().stream()
                            .filter(part -> part.hasRecords())
                            .forEach(part -> lastSeqs.put(part.stream(), part.lastSeq()));
                }
            }
        }
        return lastSeqs;
    }

    private void countByReading(long firstSeq, long lastSeq, Map<String, Long> counts) throws IOException {
        visitRuns(firstSeq, lastSeq, (stream, records, unused) -> counts.merge(stream, records, Long::sum));
    }

    /** Reads a range, and shows each run of one stream's records in it. */
    private void visitRuns(long firstSeq, long lastSeq, RunVisitor visitor) throws IOException {
        if (firstSeq > lastSeq) {
            return;
        }
        try (CommitCursor commits = new CommitCursor(cursorAt(JournalBound.atSeq(firstSeq)))) {
            for (long seq = 0; seq <= lastSeq; ) {
                Commit commit = commits.next();
                if (commit == null) {
                    return;
                }
                for (seq = commits.firstSeq(); commit.nextCounted(); seq += commit.batchCount()) {
                    long inRange = Math.min(seq + commit.batchCount() - 1, lastSeq) - Math.max(seq, firstSeq) + 1;
                    if (inRange > 0 && !commit.isRemoved()) {
                        visitor.visit(commit.batchStream(), inRange, Math.max(seq, firstSeq) + inRange - 1);
                    }
                }
            }
        }
    }

    DurableMark mark() {
        return marks.get();
    }

    SegmentCursor cursorAt(JournalBound from) throws IOException {
        List<Segment> segments = data.segments();
        Segment first = segments.isEmpty() ? Segment.of(data, 0, 1, 0) : segments.get(0);
        if (from != JournalBound.START
                && first.firstSeq() > 1
                && from.isReachedBy(first.firstSeq() - 1, first.micros())) {
            throw new RemovedException(first.firstSeq());
        }
        for (Segment segment : segments) {
            if (!from.isReachedBy(segment.firstSeq() - 1, segment.micros())) {
                first = segment;
            }
        }
        return new SegmentCursor(data, first, from, marks);
    }

    public Extent extent() throws IOException {
        List<Segment> segments = data.segments();
        long place = marks.get().place();
        long bytes = 0;
        for (Segment segment : segments) {
            // The open segment's file is longer than its content: Chronicle maps ahead. So is that of one being made.
            int order = Integer.compare(segment.number(), Segment.numberOf(place));
            bytes += order < 0 ? segment.bytes() : order == 0 ? Segment.offsetOf(place) : 0;
        }
        return new Extent(segments.isEmpty() ? 1 : segments.get(0).firstSeq(), segments.size(), bytes);
    }

    private static Stopped survey(DataFolder data, DurableMark marked) throws IOException {
        List<Segment> segments = data.segments();
        if (segments.isEmpty()) {
            return new Stopped(marked, 0);
        }
        Survey survey = Survey.of(segments.get(segments.size() - 1), marked.seq());
        if (survey.segment().edition() > 0) {
            return new Stopped(survey.mark(), 0);
        }
        try (FileChannel file = FileChannel.open(survey.segment().file(), StandardOpenOption.READ)) {
            if (survey.mark().seq() > marked.seq()
                    && Files.isWritable(survey.segment().file())) {
                file.force(false);
            }
            return new Stopped(
                    survey.mark(),
                    survey.endsInDamage() ? 0 : Tail.after(survey, file).length());
        } catch (NoSuchFileException neverCreated) {
            return new Stopped(survey.mark(), 0);
        }
    }
}
