package io.headrace.storage;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.headrace.core.journal.JournalBound;
import io.headrace.engine.record.Varint;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.agrona.collections.IntIntConsumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Says where a rewritten segment has each sequence, time and stream. A run is a block of whole commits, or all the blocks
 * of one large commit. A reader can do without the index, and a missing one is made again. Big-endian:
 *
 * <pre>
 * index   version (4), whether compression was on (1), the last erase that was applied (4), number of runs (4), runs,
 *         the end as one more run, streams, CRC32C (4)
 * run     offset (8), first sequence (8), time of its last commit (8), number of its first excerpt (4)
 * stream  name (2 + n), whether it has expired (1), bytes on disk (8), last sequence (8), time of that record (8),
 *         length of the rest (4), then for each run that has the stream two varints: the run's distance from the one
 *         before, and its number of the stream's records
 * </pre>
 *
 * An expired stream lists only its first run, so that a reader of the stream notices the removal.
 */
final class SegmentIndex {
    static final int VERSION = 2;

    private static final int COMPRESSED_OFFSET = 4;
    private static final int ERASURE_OFFSET = 5;
    private static final int COUNT_OFFSET = 9;
    private static final int RUNS_OFFSET = 13;
    private static final int RUN_BYTES = 3 * Long.BYTES + Integer.BYTES;

    record Run(long offset, long firstSeq, long micros, int excerpt) {}

    /** One stream's part of the segment. {@code bytes} is its share of the blocks that it has records in. */
    record StreamPart(String stream, boolean isExpired, long bytes, long lastSeq, long lastMicros) {
        /** In a backup, a stream can have both records and, after them, expired ones. */
        boolean hasRecords() {
            return bytes > 0;
        }
    }

    private record ListedPart(StreamPart part, int runsStart, int runsEnd) {}

    /** Some of the runs. */
    final class Selection {
        private final BitSet chosen = new BitSet();

        /** The first of them that starts at or after this offset, or else the end of the segment. */
        Run nextFrom(long offset) {
            int next = chosen.nextSetBit(numberFrom(offset));
            return run(next < 0 ? runs : next);
        }
    }

    private final UnsafeBuffer bytes;
    private final int runs;

    SegmentIndex(byte[] stored) {
        this.bytes = new UnsafeBuffer(stored);
        this.runs = bytes.getInt(COUNT_OFFSET, BIG_ENDIAN);
    }

    /** The index of the segment's highest edition, or null if that has none that is sound. */
    static @Nullable SegmentIndex read(Segment segment) throws IOException {
        return read(segment, segment.edition());
    }

    static @Nullable SegmentIndex read(Segment segment, int edition) {
        try {
            byte[] stored = edition == 0 ? new byte[0] : Files.readAllBytes(segment.index(edition));
            int length = stored.length - Integer.BYTES;
            ByteBuffer words = ByteBuffer.wrap(stored);
            boolean isSound = length > RUNS_OFFSET
                    && words.getInt(length) == checksum(stored, length)
                    && words.getInt(0) == VERSION;
            return isSound ? new SegmentIndex(stored) : null;
        } catch (IOException unreadable) {
            return null;
        }
    }

    /** The number of the last erase that the edition with this index has had, or 0. */
    static int erasureOf(@Nullable SegmentIndex index) {
        return index == null ? 0 : index.bytes.getInt(ERASURE_OFFSET, BIG_ENDIAN);
    }

    byte[] stored() {
        return bytes.byteArray();
    }

    boolean isCompressed() {
        return bytes.getByte(COMPRESSED_OFFSET) != 0;
    }

    Set<String> expiredStreams() {
        return parts().stream()
                .filter(StreamPart::isExpired)
                .map(StreamPart::stream)
                .collect(Collectors.toSet());
    }

    List<StreamPart> parts() {
        return listedParts().stream().map(ListedPart::part).toList();
    }

    /** The first run that may have a record of the range, or else the end of the segment. */
    Run runAt(JournalBound from) {
        return run(firstRun(run -> from.isReachedBy(run(run + 1).firstSeq() - 1, run(run).micros())));
    }

    /** The first run that starts at or after this offset, or else the end of the segment. */
    Run runFrom(long offset) {
        return run(numberFrom(offset));
    }

    Run end() {
        return run(runs);
    }

    /** The runs that have records of these streams. */
    Selection select(Predicate<String> streams) {
        Selection selection = new Selection();
        listedParts().stream()
                .filter(each -> streams.test(each.part().stream()))
                .forEach(each -> forEachRun(each, (run, records) -> selection.chosen.set(run)));
        return selection;
    }

    /**
     * Adds to each stream's count its records in the runs that lie wholly in a range.
     *
     * @return the sequences of those runs, or null if there are none
     */
    LostRanges.@Nullable Range count(long firstSeq, long lastSeq, Map<String, Long> counts) {
        int first = firstRun(run -> run(run).firstSeq() >= firstSeq);
        int end = firstRun(run -> run(run + 1).firstSeq() - 1 > lastSeq);
        if (first >= end) {
            return null;
        }
        for (ListedPart each : listedParts()) {
            forEachRun(each, (run, records) -> {
                if (run >= first && run < end) {
                    counts.merge(each.part().stream(), (long) records, Long::sum);
                }
            });
        }
        return new LostRanges.Range(run(first).firstSeq(), run(end).firstSeq() - 1);
    }

    static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    private List<ListedPart> listedParts() {
        List<ListedPart> parts = new ArrayList<>();
        ByteBuffer in = ByteBuffer.wrap(stored()).position(RUNS_OFFSET + (runs + 1) * RUN_BYTES);
        while (in.remaining() > Integer.BYTES) {
            int nameLength = in.getShort();
            String name = bytes.getStringWithoutLengthAscii(in.position(), nameLength);
            in.position(in.position() + nameLength);
            StreamPart part = new StreamPart(name, in.get() != 0, in.getLong(), in.getLong(), in.getLong());
            int length = in.getInt();
            parts.add(new ListedPart(part, in.position(), in.position() + length));
            in.position(in.position() + length);
        }
        return parts;
    }

    private void forEachRun(ListedPart part, IntIntConsumer runAndRecords) {
        for (int run = 0, at = part.runsStart(); at < part.runsEnd(); ) {
            int distance = Varint.get(bytes, at);
            int records = Varint.get(bytes, at + Varint.size(distance));
            at += Varint.size(distance) + Varint.size(records);
            run += distance;
            runAndRecords.accept(run, records);
        }
    }

    private int numberFrom(long offset) {
        return firstRun(run -> run(run).offset() >= offset);
    }

    private Run run(int number) {
        int at = RUNS_OFFSET + number * RUN_BYTES;
        return new Run(
                bytes.getLong(at, BIG_ENDIAN),
                bytes.getLong(at + Long.BYTES, BIG_ENDIAN),
                bytes.getLong(at + 2 * Long.BYTES, BIG_ENDIAN),
                bytes.getInt(at + 3 * Long.BYTES, BIG_ENDIAN));
    }

    /** The first run that passes a test which all later runs pass too, or the number of runs. */
    private int firstRun(IntPredicate test) {
        int low = 0;
        for (int high = runs; low < high; ) {
            int middle = (low + high) >>> 1;
            if (test.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
