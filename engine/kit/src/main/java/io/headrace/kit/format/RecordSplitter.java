package io.headrace.kit.format;

import io.headrace.engine.format.Item;
import io.headrace.engine.record.PayloadKind;
import io.headrace.kit.json.JsonOutput;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSequence;
import io.headrace.kit.json.Lines;
import io.headrace.kit.json.SyntaxFault;
import java.io.Flushable;
import java.io.IOException;
import java.io.InputStream;
import org.agrona.concurrent.UnsafeBuffer;

/** Reads the records of a stream of any length one at a time, by the same rules as a request body. */
public final class RecordSplitter {
    /** An opening array that is larger than this is taken for the whole input without looking past its end. */
    static final int LOOK_AHEAD_BYTES = 8 << 20;

    /** The most that a server can be set to allow. The server has the last word. */
    private static final int MAX_DEPTH = 100_000;

    private static final int BOM_BYTES = 3;

    private enum SplitState {
        START,
        VALUES,
        FIRST_ELEMENT,
        NEXT_ELEMENT
    }

    private final JsonScanner scanner;
    private final InputWindow window;
    private final Format format;
    private SplitState place;
    private int recordStart;
    private int recordEnd;
    private long recordLine;

    /** Reads UTF-8. {@code beforeWaiting} is flushed whenever the input has nothing ready. */
    public RecordSplitter(InputStream in, Format format, Flushable beforeWaiting) {
        this(new InputWindow(in, beforeWaiting::flush, 1 << 20), format, MAX_DEPTH);
    }

    RecordSplitter(InputWindow window, Format format, int maxDepth) {
        this.window = window;
        this.scanner = new JsonScanner(maxDepth);
        this.format = format;
        this.place = format == Format.JSON ? SplitState.START : SplitState.VALUES;
    }

    /** Moves to the next record, or throws a {@link HeadraceException} that names the line at fault. */
    void noteEndsIn(int[] containerEnds) {
        scanner.noteEndsIn(containerEnds);
    }

    public boolean next() throws IOException {
        try {
            if (format == Format.TEXT) {
                return nextLine();
            }
            if (place == SplitState.START) {
                place = opensLoneArray() ? SplitState.FIRST_ELEMENT : SplitState.VALUES;
            }
            return place == SplitState.VALUES ? skipBlank() && takeValue() : nextElement();
        } catch (SyntaxFault fault) {
            throw window.locate(fault);
        }
    }

    /** The line that the current record starts on. */
    public long line() {
        return recordLine;
    }

    /** Writes the current record as one line, with its newline. */
    public void writeLine(JsonOutput out) throws IOException {
        if (format != Format.TEXT && scanner.wasMultiline()) {
            out.compact(window.bytes(), recordStart, recordEnd - recordStart);
        } else {
            out.raw(window.bytes(), recordStart, recordEnd - recordStart);
        }
        out.raw('\n');
    }

    void copyTo(Item item) {
        item.offset = window.offset() - (recordEnd - recordStart);
        item.kind = scanner.wasMultiline() ? PayloadKind.JSON_MULTILINE : PayloadKind.JSON;
        item.value.append(window.array(), recordStart, recordEnd);
    }

    /** Whether the value that it failed at stands by itself, rather than in an array that is the whole input. */
    boolean isBetweenValues() {
        return place == SplitState.VALUES;
    }

    private boolean nextLine() throws IOException {
        while (true) {
            int lineEnd = Lines.endOf(window.bytes(), window.start(), window.end());
            if (lineEnd == window.end() && window.fill()) {
                continue;
            }
            if (window.start() == window.end()) {
                return false;
            }
            SyntaxFault.requireUtf8(window.bytes(), window.start(), lineEnd);
            take(lineEnd);
            window.consumeTo(Math.min(lineEnd + 1, window.end()));
            if (JsonSequence.skipBlank(window.bytes(), recordStart, recordEnd) < recordEnd) {
                return true;
            }
        }
    }

    private boolean opensLoneArray() throws IOException {
        if (!skipBlank() || peek() != '[') {
            return false;
        }
        boolean alone = true;
        do {
            try {
                int after = JsonSequence.skipBlank(
                        window.bytes(), scanner.scan(window.bytes(), window.start(), window.end()), window.end());
                alone = after == window.end();
            } catch (SyntaxFault fault) {
                if (!fault.isCutOff()) {
                    throw fault;
                }
            }
        } while (alone && window.end() - window.start() < LOOK_AHEAD_BYTES && window.fill());
        if (alone) {
            window.consumeTo(window.start() + 1);
        }
        return alone;
    }

    private boolean nextElement() throws IOException {
        boolean more = skipSpace();
        if (more && peek() == ']') {
            window.consumeTo(window.start() + 1);
            if (skipBlank()) {
                throw JsonScanner.expected(
                        "nothing after an array this large, unless the format is ndjson,",
                        window.bytes(),
                        window.start(),
                        window.end());
            }
            place = SplitState.VALUES;
            return false;
        }
        if (place == SplitState.NEXT_ELEMENT) {
            if (!more || peek() != ',') {
                throw JsonScanner.expected("',' or ']'", window.bytes(), window.start(), window.end());
            }
            window.consumeTo(window.start() + 1);
            skipSpace();
        }
        place = SplitState.NEXT_ELEMENT;
        return takeValue();
    }

    private boolean takeValue() throws IOException {
        while (true) {
            UnsafeBuffer bytes = window.bytes();
            int valueEnd;
            try {
                valueEnd = scanner.scan(bytes, window.start(), window.end());
            } catch (SyntaxFault fault) {
                if (fault.isCutOff() && window.fill()) {
                    continue;
                }
                throw place == SplitState.VALUES
                        ? JsonSequence.blame(fault, scanner, bytes, window.start(), window.end())
                        : fault;
            }
            // A number at the edge of the window may have more digits beyond it.
            if (valueEnd < window.end() || JsonSequence.closesItself(bytes.getByte(valueEnd - 1)) || !window.fill()) {
                if (place == SplitState.VALUES) {
                    JsonSequence.requireSeparated(bytes, valueEnd, window.end());
                }
                take(valueEnd);
                return true;
            }
        }
    }

    private void take(int end) {
        recordStart = window.start();
        recordEnd = end;
        recordLine = window.line();
        window.consumeTo(end);
    }

    /** Returns whether anything follows the white space and byte-order marks. */
    private boolean skipBlank() throws IOException {
        do {
            window.consumeTo(JsonSequence.skipBlank(window.bytes(), window.start(), window.end()));
        } while ((window.start() == window.end() || (peek() < 0 && window.end() - window.start() < BOM_BYTES))
                && window.fill());
        return window.start() < window.end();
    }

    private boolean skipSpace() throws IOException {
        do {
            window.consumeTo(JsonScanner.skipSpace(window.bytes(), window.start(), window.end()));
        } while (window.start() == window.end() && window.fill());
        return window.start() < window.end();
    }

    private byte peek() {
        return window.bytes().getByte(window.start());
    }
}
