package io.headrace.storage;

import io.headrace.core.journal.JournalBound;
import io.headrace.engine.record.Varint;
import io.headrace.engine.value.TextBuffer;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.agrona.collections.MutableInteger;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Says where a rewritten segment has each sequence, time and stream. A run is a block of whole commits, or all the blocks
 * of one large commit. The index holds nothing that the segment does not, so a reader can do without it. Big-endian:
 *
 * <pre>
 * index   version (4), whether compression was on (1), number of runs (4), runs, the end as one more run, streams, CRC32C (4)
 * run     offset (8), first sequence (8), time of its last commit (8)
 * stream  name (2 + n), length of the rest (4), then for each run that has the stream two varints:
 *         the run's distance from the one before, and its number of the stream's records
 * </pre>
 */
final class SegmentIndex {
    private static final int VERSION = 1;
    private static final int COMPRESSED_OFFSET = 4;
    private static final int COUNT_OFFSET = 5;
    private static final int RUNS_OFFSET = 9;
    private static final int RUN_BYTES = 3 * Long.BYTES;

    record Run(long offset, long firstSeq, long micros) {}

    /** Some of the runs. */
    final class Selection {
        private final BitSet chosen = new BitSet();

        /** The first of them that starts at or after this offset, or else the end of the segment. */
        Run nextFrom(long offset) {
            int next = chosen.nextSetBit(firstRun(run -> run(run).offset() >= offset));
            return run(next < 0 ? runs : next);
        }
    }

    /** Gathers an index while its segment is written. */
    static final class Builder {
        private static final class StreamEntries {
            final TextBuffer bytes = new TextBuffer();
            int lastRun;
        }

        private final List<Run> runs = new ArrayList<>();
        private final Map<String, StreamEntries> streams = new TreeMap<>();
        private final Map<String, MutableInteger> counts = new HashMap<>();

        /** Counts records towards the next run. */
        void count(String stream, int records) {
            counts.computeIfAbsent(stream, unused -> new MutableInteger()).addAndGet(records);
        }

        void addRun(Run run) {
            counts.forEach((stream, records) -> {
                StreamEntries entries = streams.computeIfAbsent(stream, unused -> new StreamEntries());
                entries.bytes.appendVarint(runs.size() - entries.lastRun).appendVarint(records.get());
                entries.lastRun = runs.size();
            });
            counts.clear();
            runs.add(run);
        }

        byte[] finish(long endOffset, long nextSeq, boolean isCompressed) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            out.writeInt(VERSION);
            out.writeBoolean(isCompressed);
            out.writeInt(runs.size());
            runs.add(new Run(endOffset, nextSeq, Long.MAX_VALUE));
            for (Run run : runs) {
                out.writeLong(run.offset());
                out.writeLong(run.firstSeq());
                out.writeLong(run.micros());
            }
            for (Map.Entry<String, StreamEntries> stream : streams.entrySet()) {
                TextBuffer entries = stream.getValue().bytes;
                out.writeUTF(stream.getKey());
                out.writeInt(entries.length());
                out.write(entries.array(), 0, entries.length());
            }
            out.writeInt(checksum(bytes.toByteArray(), bytes.size()));
            return bytes.toByteArray();
        }
    }

    private final UnsafeBuffer bytes;
    private final int runs;

    private SegmentIndex(byte[] stored) {
        this.bytes = new UnsafeBuffer(stored);
        this.runs = bytes.getInt(COUNT_OFFSET, ByteOrder.BIG_ENDIAN);
    }

    /** Returns null if the edition has no index, or none that is sound. */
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

    byte[] stored() {
        return bytes.byteArray();
    }

    boolean isCompressed() {
        return bytes.getByte(COMPRESSED_OFFSET) != 0;
    }

    /** The first run that may have a record of the range, or else the end of the segment. */
    Run runAt(JournalBound from) {
        return run(firstRun(run -> from.isReachedBy(run(run + 1).firstSeq() - 1, run(run).micros())));
    }

    /** The runs that have records of these streams. */
    Selection select(Predicate<String> streams) {
        Selection selection = new Selection();
        for (int at = RUNS_OFFSET + (runs + 1) * RUN_BYTES; at < bytes.capacity() - Integer.BYTES; ) {
            int nameLength = bytes.getShort(at, ByteOrder.BIG_ENDIAN);
            boolean isWanted = streams.test(bytes.getStringWithoutLengthAscii(at + Short.BYTES, nameLength));
            at += Short.BYTES + nameLength + Integer.BYTES;
            int end = at + bytes.getInt(at - Integer.BYTES, ByteOrder.BIG_ENDIAN);
            for (int run = 0; isWanted && at < end; at += Varint.size(Varint.get(bytes, at))) {
                int distance = Varint.get(bytes, at);
                at += Varint.size(distance);
                run += distance;
                selection.chosen.set(run);
            }
            at = end;
        }
        return selection;
    }

    private Run run(int number) {
        int at = RUNS_OFFSET + number * RUN_BYTES;
        return new Run(
                bytes.getLong(at, ByteOrder.BIG_ENDIAN),
                bytes.getLong(at + Long.BYTES, ByteOrder.BIG_ENDIAN),
                bytes.getLong(at + 2 * Long.BYTES, ByteOrder.BIG_ENDIAN));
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

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
