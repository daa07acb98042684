package io.headrace.storage;

import io.headrace.core.block.Block;
import io.headrace.core.block.Commit;
import io.headrace.engine.value.TextBuffer;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Gathers a {@link SegmentIndex} while its segment is written. */
final class IndexBuilder {
    private static final class StreamEntries {
        final TextBuffer runs = new TextBuffer();
        int lastRun;
        boolean isExpired;
        long storedBytes;
        long lastSeq;
        long lastMicros;
        int recordsInRun;
        long bytesInRun;
    }

    private final List<SegmentIndex.Run> runs = new ArrayList<>();
    private final Map<String, StreamEntries> streams = new TreeMap<>();
    private final Set<StreamEntries> inRun = new LinkedHashSet<>();
    private long plainRunBytes;
    private long storedRunBytes;
    private int excerpts;

    /** Counts a commit towards the run whose blocks come next. */
    void addCommit(Commit commit, long firstSeq, long micros) {
        long lastSeq = firstSeq - 1;
        for (commit.rewind(); commit.nextCounted(); ) {
            lastSeq += commit.batchCount();
            if (commit.isRemoved() && !commit.isExpired()) {
                continue;
            }
            StreamEntries entries = streams.computeIfAbsent(commit.batchStream(), unused -> new StreamEntries());
            entries.lastSeq = lastSeq;
            entries.lastMicros = micros;
            if (!entries.isExpired) {
                inRun.add(entries);
            }
            if (commit.isExpired()) {
                entries.isExpired = true;
            } else {
                entries.recordsInRun += commit.batchCount();
                entries.bytesInRun += commit.sectionLength();
                plainRunBytes += commit.sectionLength();
            }
        }
    }

    /** Notes a block that has been written as an excerpt at this offset, where it takes {@code storedBytes}. */
    void addBlock(Block block, long offset, int storedBytes) {
        if (block.fragment() == 0) {
            runs.add(new SegmentIndex.Run(offset, block.firstSeq(), block.micros(), excerpts));
        }
        excerpts++;
        storedRunBytes += storedBytes;
        if (block.endsCommit()) {
            endRun();
        }
    }

    SegmentIndex finish(long endOffset, long nextSeq, boolean isCompressed, int erasure) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(SegmentIndex.VERSION);
        out.writeBoolean(isCompressed);
        out.writeInt(erasure);
        out.writeInt(runs.size());
        runs.add(new SegmentIndex.Run(endOffset, nextSeq, Long.MAX_VALUE, excerpts));
        for (SegmentIndex.Run run : runs) {
            out.writeLong(run.offset());
            out.writeLong(run.firstSeq());
            out.writeLong(run.micros());
            out.writeInt(run.excerpt());
        }
        for (Map.Entry<String, StreamEntries> stream : streams.entrySet()) {
            StreamEntries entries = stream.getValue();
            out.writeUTF(stream.getKey());
            out.writeBoolean(entries.isExpired);
            out.writeLong(entries.storedBytes);
            out.writeLong(entries.lastSeq);
            out.writeLong(entries.lastMicros);
            out.writeInt(entries.runs.length());
            out.write(entries.runs.array(), 0, entries.runs.length());
        }
        out.writeInt(SegmentIndex.checksum(bytes.toByteArray(), bytes.size()));
        return new SegmentIndex(bytes.toByteArray());
    }

    private void endRun() {
        int run = runs.size() - 1;
        for (StreamEntries entries : inRun) {
            entries.runs.appendVarint(run - entries.lastRun).appendVarint(entries.recordsInRun);
            entries.lastRun = run;
            entries.storedBytes +=
                    entries.bytesInRun == 0 ? 0 : Math.max(1, storedRunBytes * entries.bytesInRun / plainRunBytes);
            entries.recordsInRun = 0;
            entries.bytesInRun = 0;
        }
        inRun.clear();
        plainRunBytes = 0;
        storedRunBytes = 0;
    }
}
