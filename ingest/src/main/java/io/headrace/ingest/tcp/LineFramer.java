package io.headrace.ingest.tcp;

import io.headrace.core.memory.BufferPool;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.kit.json.Lines;
import org.agrona.concurrent.UnsafeBuffer;

/** Cuts a connection's bytes into lines, carrying an unfinished one from read to read. */
class LineFramer {
    /** How much of an oversized line its error record keeps. */
    private static final int KEPT_OF_OVERSIZED = 64 << 10;

    /** Takes lines, without their LF. If it throws {@code OVERLOADED}, the same line is offered again later. */
    interface LineSink {
        /** {@code fullLength} is more than {@code end - start} if the line was oversized and this is its opening. */
        void line(UnsafeBuffer bytes, int start, int end, long fullLength);
    }

    private final GrowingBuffer carried;
    private final int maxLineBytes;

    /** The unfinished line's length so far, which passes what is carried once it is oversized. */
    private long carriedLength;

    LineFramer(BufferPool pool, int maxLineBytes) {
        this.carried = new GrowingBuffer(pool);
        this.maxLineBytes = maxLineBytes;
    }

    /** Takes bytes up to and including the next LF, and returns where it got to. If it throws, it took nothing. */
    int feed(UnsafeBuffer bytes, int start, int end, LineSink sink) {
        int lineEnd = Lines.endOf(bytes, start, end);
        if (lineEnd < end && carriedLength == 0 && lineEnd - start <= maxLineBytes) {
            sink.line(bytes, start, lineEnd, lineEnd - start);
            return lineEnd + 1;
        }
        if (lineEnd == start) {
            finishLine(sink);
            return start + 1;
        }
        // Stops short of the LF, so that carrying and delivering can each be retried alone.
        carry(bytes, start, lineEnd);
        return lineEnd;
    }

    final void carry(UnsafeBuffer bytes, int start, int end) {
        carried.append(bytes, start, Math.min(end - start, maxLineBytes - carried.length()), maxLineBytes);
        carriedLength += end - start;
    }

    /** Whether the unfinished line is known to lack its end. */
    boolean isCutOff() {
        return false;
    }

    /** Delivers the unfinished line as it stands. */
    void finishLine(LineSink sink) {
        int length = carriedLength > maxLineBytes ? Math.min(carried.length(), KEPT_OF_OVERSIZED) : carried.length();
        sink.line(carried.bytes(), 0, length, carriedLength);
        discard();
    }

    /** The length of the unfinished line, or 0 between lines. */
    long unfinishedLength() {
        return carriedLength;
    }

    void discard() {
        carried.close();
        carriedLength = 0;
    }
}
