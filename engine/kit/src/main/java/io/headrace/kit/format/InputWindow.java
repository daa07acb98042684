package io.headrace.kit.format;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.kit.json.Lines;
import io.headrace.kit.json.SyntaxFault;
import java.io.IOException;
import java.io.InputStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The unread part of a stream of any length, in a buffer that grows to hold one record. It keeps count of lines. */
public final class InputWindow {
    /** Past the largest record that any server can be set to take. */
    private static final int MAX_BYTES = 520 << 20;

    /** Told before a read that may wait, so that what is already read need not wait with it. */
    @FunctionalInterface
    interface Lull {
        void begins() throws IOException;
    }

    private final InputStream in;
    private final Lull lull;
    private final UnsafeBuffer bytes;
    private @Nullable Limits limits;
    private long dropped;
    private int start;
    private int end;
    private boolean ended;
    private long line = 1;

    /** Where the current line starts in the buffer, and how many of its characters have already left it. */
    private int lineStart;

    private long columnsDropped;

    public InputWindow(InputStream in, int bufferBytes) {
        this(in, () -> {}, bufferBytes);
    }

    InputWindow(InputStream in, Lull lull, int bufferBytes) {
        this.bytes = new UnsafeBuffer(new byte[Math.max(bufferBytes, 16)]);
        this.in = in;
        this.lull = lull;
    }

    /** Refuses to hold more than one record may have. */
    void limitTo(Limits serverLimits) {
        limits = serverLimits;
    }

    public byte[] array() {
        return bytes.byteArray();
    }

    /** Where {@link #start} is in the stream. */
    public long offset() {
        return dropped + start;
    }

    /** Reads until it has this many unread bytes, and returns whether there are so many. */
    public boolean holds(int count) throws IOException {
        boolean more = true;
        while (end - start < count && more) {
            more = fill();
        }
        return more;
    }

    /** Moves on without counting lines. */
    public void skipTo(int offset) {
        start = offset;
        lineStart = offset;
    }

    public UnsafeBuffer bytes() {
        return bytes;
    }

    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    /** The line that {@link #start} is on. */
    public long line() {
        return line;
    }

    public void consumeTo(int offset) {
        for (int at = Lines.endOf(bytes, start, offset); at < offset; at = Lines.endOf(bytes, at + 1, offset)) {
            line++;
            lineStart = at + 1;
            columnsDropped = 0;
        }
        start = offset;
    }

    /** Reads more, which may move the unread bytes. Returns false, having moved nothing, once the input has ended. */
    public boolean fill() throws IOException {
        if (ended) {
            return false;
        }
        makeRoom();
        if (in.available() == 0) {
            lull.begins();
        }
        do {
            int read = in.read(bytes.byteArray(), end, bytes.capacity() - end);
            ended = read < 0;
            end += Math.max(read, 0);
        } while (!ended && end < bytes.capacity() && in.available() > 0);
        return true;
    }

    /** The error for a fault in the unread bytes. */
    HeadraceException locate(SyntaxFault fault) {
        return fault.located(bytes, lineStart, line, columnsDropped);
    }

    private void makeRoom() {
        columnsDropped += Lines.column(bytes, lineStart, start) - 1;
        byte[] old = bytes.byteArray();
        int unread = end - start;
        if (limits != null
                && unread == old.length
                && unread > Math.max(limits.maxRequestBytes(), RecordSplitter.LOOK_AHEAD_BYTES)) {
            throw Records.tooLarge("Line " + line, limits);
        }
        if (unread == MAX_BYTES) {
            throw new HeadraceException(
                    ErrorCode.RECORD_TOO_LARGE, "Line " + line + ": this record is over 512MiB. Split it.", line);
        }
        byte[] next = unread < old.length ? old : new byte[(int) Math.min(2L * old.length, MAX_BYTES)];
        System.arraycopy(old, start, next, 0, unread);
        bytes.wrap(next);
        dropped += start;
        start = 0;
        lineStart = 0;
        end = unread;
    }
}
