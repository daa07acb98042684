package io.headrace.plugins.files;

import io.headrace.engine.format.Encoder;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.FileColumns;
import io.headrace.kit.format.SpoolFile;
import org.jspecify.annotations.Nullable;

/** An unfinished file. It holds no descriptor: its lines gather here, and each flush opens it afresh. */
final class OpenFile {
    final TextBuffer lines = new TextBuffer();

    /** The sequences of its records since the last commit, as the {@link SeqIndex} stores them. */
    final TextBuffer seqs = new TextBuffer();

    final long openedNanos = System.nanoTime();
    long activeNanos = openedNanos;
    long recordsWhenLastSeen;

    /** What it holds, before compression, and how much of its file is written. */
    long records;

    long bytes;
    long length;

    boolean finishing;

    /** That of the last entry in its spool, if it has one. */
    Encoder.@Nullable Layout layout;

    private final OutputFile start;
    private final FileColumns columns = new FileColumns();
    private long lastSeq;

    OpenFile(OutputFile start) {
        this.start = start;
    }

    void add(long seq, TextBuffer line) {
        seqs.appendVarint(seqs.length() == 0 ? seq : seq - lastSeq);
        if (layout == null) {
            lines.append(line);
        } else {
            SpoolFile.putRecord(line, lines);
        }
        lastSeq = seq;
        bytes += line.length();
        records++;
    }

    /** Whether it can take a record with this layout. */
    boolean admits(Encoder.Layout next) {
        return layout == null || next.equals(layout) || (!next.needsOwnFile() && columns.hasRoomFor(next.columns()));
    }

    void use(Encoder.Layout next) {
        if (!next.equals(layout)) {
            SpoolFile.putLayout(next, lines);
            columns.add(next.columns());
        }
        layout = next;
    }

    /** Whether it has gained records since the last commit. */
    boolean isDirty() {
        return seqs.length() > 0;
    }

    OutputFile file() {
        return start.endingAt(Math.max(lastSeq, start.name().firstSeq()));
    }

    Manifest.ManifestEntry entry() {
        return new Manifest.ManifestEntry(
                file(), finishing ? Manifest.State.FINISHED : Manifest.State.OPEN, length, records);
    }
}
