package io.headrace.core.block;

import io.headrace.engine.record.PayloadKind;
import io.headrace.kit.format.Format;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSequence;
import io.headrace.kit.json.Lines;
import io.headrace.kit.json.SyntaxFault;
import org.agrona.concurrent.UnsafeBuffer;

/** Checks a body or a line and adds its records to a commit's open batch. For one thread. */
public final class BodyParser {
    private final JsonScanner scanner;

    public BodyParser(int maxDepth) {
        this.scanner = new JsonScanner(maxDepth);
    }

    /**
     * Reads a whole body.
     *
     * @throws HeadraceException naming the line of the first fault
     */
    public void readBody(Format format, UnsafeBuffer body, int start, int end, CommitBuilder commit) {
        try {
            commit.reserve(end - start + (end - start) / 32);
            if (format == Format.TEXT) {
                readText(body, start, end, commit);
            } else if (format == Format.NDJSON) {
                for (int at = start; at < end; ) {
                    int lineEnd = Lines.endOf(body, at, end);
                    readLine(format, body, at, lineEnd, commit);
                    at = lineEnd + 1;
                }
            } else if (!readLoneArray(body, start, end, commit)) {
                readValues(body, start, end, commit);
            }
        } catch (SyntaxFault fault) {
            throw fault.located(body, Lines.withoutBom(body, start, end), 1);
        }
    }

    /**
     * Checks one line, given without its LF, which holds one record or is blank.
     *
     * @throws SyntaxFault if it is bad, having added nothing
     */
    public void readLine(Format format, UnsafeBuffer line, int start, int end, CommitBuilder commit) {
        if (format == Format.TEXT) {
            readText(line, start, end, commit);
            return;
        }
        int at = JsonSequence.skipBlank(line, start, end);
        if (at < end) {
            int valueEnd = scanner.scan(line, at, end);
            int rest = JsonScanner.skipSpace(line, valueEnd, end);
            if (rest < end) {
                throw JsonScanner.expected("the end of the line after one value", line, rest, end);
            }
            commit.add(jsonKind(), line, at, valueEnd - at);
        }
    }

    private void readValues(UnsafeBuffer body, int start, int end, CommitBuilder commit) {
        for (int at = JsonSequence.skipBlank(body, start, end); at < end; ) {
            int valueEnd;
            try {
                valueEnd = scanner.scan(body, at, end);
            } catch (SyntaxFault fault) {
                throw JsonSequence.blame(fault, scanner, body, at, end);
            }
            JsonSequence.requireSeparated(body, valueEnd, end);
            commit.add(jsonKind(), body, at, valueEnd - at);
            at = JsonSequence.skipBlank(body, valueEnd, end);
        }
    }

    /** Adds the elements if the body is one array and nothing else; otherwise adds nothing. */
    private boolean readLoneArray(UnsafeBuffer body, int start, int end, CommitBuilder commit) {
        int at = JsonSequence.skipBlank(body, start, end);
        if (at == end || body.getByte(at) != '[') {
            return false;
        }
        at = JsonScanner.skipSpace(body, at + 1, end);
        for (boolean first = true; at == end || body.getByte(at) != ']'; first = false) {
            if (!first) {
                if (at == end || body.getByte(at) != ',') {
                    throw JsonScanner.expected("',' or ']'", body, at, end);
                }
                at = JsonScanner.skipSpace(body, at + 1, end);
            }
            int valueEnd = scanner.scan(body, at, end);
            commit.add(jsonKind(), body, at, valueEnd - at);
            at = JsonScanner.skipSpace(body, valueEnd, end);
        }
        if (JsonSequence.skipBlank(body, at + 1, end) < end) {
            commit.restartBatch();
            return false;
        }
        return true;
    }

    private static void readText(UnsafeBuffer body, int start, int end, CommitBuilder commit) {
        SyntaxFault.requireUtf8(body, start, end);
        for (int at = start; at < end; ) {
            int lineEnd = Lines.endOf(body, at, end);
            int textStart = Lines.withoutBom(body, at, lineEnd);
            int textEnd = Lines.withoutCr(body, textStart, lineEnd);
            if (JsonSequence.skipBlank(body, textStart, textEnd) < textEnd) {
                commit.add(PayloadKind.TEXT, body, textStart, textEnd - textStart);
            }
            at = lineEnd + 1;
        }
    }

    private PayloadKind jsonKind() {
        return scanner.wasMultiline() ? PayloadKind.JSON_MULTILINE : PayloadKind.JSON;
    }
}
