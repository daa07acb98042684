package io.headrace.ingest.tcp;

import io.headrace.core.memory.BufferPool;
import org.agrona.concurrent.UnsafeBuffer;

/** Syslog's framing: a frame that starts with a count and a space has that many bytes, and any other runs to its LF. */
final class CountFramer extends LineFramer {
    private static final int MAX_DIGITS = 9;
    private static final int NOT_COUNTED = -1;

    /** How many digits the frame has begun with, while it has nothing else, and their value. */
    private int digits;

    private int count;

    /** What a counted frame still lacks. */
    private int left = NOT_COUNTED;

    CountFramer(BufferPool pool, int maxLineBytes) {
        super(pool, maxLineBytes);
    }

    @Override
    int feed(UnsafeBuffer bytes, int start, int end, LineSink sink) {
        if (left != NOT_COUNTED) {
            return feedCounted(bytes, start, end, sink);
        }
        int next = bytes.getByte(start);
        boolean mayBeCount = super.unfinishedLength() == digits;
        if (mayBeCount && digits < MAX_DIGITS && next >= (digits == 0 ? '1' : '0') && next <= '9') {
            carry(bytes, start, start + 1);
            count = count * 10 + next - '0';
            digits++;
            return start + 1;
        }
        if (mayBeCount && digits > 0 && next == ' ') {
            int length = count;
            discard();
            left = length;
            return start + 1;
        }
        return super.feed(bytes, start, end, sink);
    }

    /** A frame's last byte is taken only with the frame, so that a refused one is offered again. */
    private int feedCounted(UnsafeBuffer bytes, int start, int end, LineSink sink) {
        if (left == 0) {
            finishLine(sink);
            return start + 1;
        }
        int taken = Math.min(left, end - start);
        carry(bytes, start, start + taken);
        left -= taken;
        return left == 0 ? start + taken - 1 : start + taken;
    }

    @Override
    long unfinishedLength() {
        return Math.max(super.unfinishedLength(), left == NOT_COUNTED ? 0 : 1);
    }

    @Override
    boolean isCutOff() {
        return left > 0;
    }

    @Override
    void discard() {
        super.discard();
        digits = 0;
        count = 0;
        left = NOT_COUNTED;
    }
}
