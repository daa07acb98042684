package io.headrace.plugins.formats.csv;

import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.TextInput;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Finds the cells of one row by RFC 4180, allowing any line end and spaces around a quoted cell. One instance is reused from row to row. */
final class CsvRow {
    /** How a parse ended. */
    enum ParseOutcome {
        WHOLE,
        NEEDS_MORE,
        QUOTE_NOT_CLOSED,
        TEXT_AFTER_QUOTE
    }

    private static final int PLAIN = 0;
    private static final int QUOTED = 1;
    private static final int HAS_DOUBLED_QUOTES = 2;

    private final byte delimiter;
    private final int mostCells;
    private final TextBuffer piece = new TextBuffer();
    private final TextBuffer pieceJson = new TextBuffer();
    private long bytesScannedInVain;
    private byte[] bytes = {};
    private int[] starts = new int[16];
    private int[] ends = new int[16];
    private int[] kinds = new int[16];
    private int count;
    private int end;
    private int next;
    private int innerLines;
    private boolean spaced;

    CsvRow(char delimiter) {
        this(delimiter, CsvFormat.MAX_COLUMNS);
    }

    /** To bound memory, not all the cells of a row wider than {@code mostCells} are kept. Its {@link #count} is still over that limit. */
    CsvRow(char delimiter, int mostCells) {
        this.delimiter = (byte) delimiter;
        this.mostCells = mostCells;
    }

    /** Tab-separated files often quote nothing, so a quote in one is text unless it makes a sound quoted cell. */
    ParseOutcome parse(byte[] text, int start, int limit, boolean isAll) {
        ParseOutcome outcome = parse(text, start, limit, isAll, true);
        if (outcome.compareTo(ParseOutcome.NEEDS_MORE) <= 0) {
            return outcome;
        }
        bytesScannedInVain += (outcome == ParseOutcome.QUOTE_NOT_CLOSED ? limit : ends[count - 1]) - start;
        return delimiter == '\t' ? parse(text, start, limit, isAll, false) : outcome;
    }

    ParseOutcome parse(byte[] text, int start, int limit, boolean isAll, boolean quotes) {
        bytes = text;
        count = 0;
        innerLines = 0;
        for (int at = start; ; at++) {
            int opening = afterSpaces(at, limit);
            if (quotes && opening < limit && text[opening] == '"') {
                at = quoted(opening + 1, limit);
                if (at < 0) {
                    return isAll ? ParseOutcome.QUOTE_NOT_CLOSED : ParseOutcome.NEEDS_MORE;
                }
                at = afterSpaces(at, limit);
                if (at < limit && !endsCell(text[at])) {
                    return ParseOutcome.TEXT_AFTER_QUOTE;
                }
            } else {
                int first = at;
                while (at < limit && !endsCell(text[at])) {
                    at++;
                }
                add(spaced && count > 0 ? opening : first, at, PLAIN);
            }
            if (at == limit || text[at] != delimiter) {
                return finish(at, limit, isAll);
            }
        }
    }

    /** If this row has a space after every delimiter, as a header that was typed may, such spaces are no part of later cells. */
    void learnSpacing() {
        spaced = count > 1
                && IntStream.range(1, count)
                        .allMatch(cell -> isQuoted(cell)
                                ? bytes[starts[cell] - 2] == ' '
                                : starts[cell] < end && bytes[starts[cell]] == ' ');
    }

    int count() {
        return count;
    }

    /** The bytes scanned, over all rows, by parses that ended at a malformed quote. */
    long bytesScannedInVain() {
        return bytesScannedInVain;
    }

    /** Where the row's text ends, before its line break. */
    int end() {
        return end;
    }

    /** Where the next row starts. */
    int next() {
        return next;
    }

    int lines() {
        return 1 + innerLines;
    }

    /** How many cells there are up to the last that holds anything. */
    int used() {
        int used = count;
        while (used > 0 && isBlank(used - 1)) {
            used--;
        }
        return used;
    }

    /** A row of nulls is written with only its first cell in quotes, so that it is not taken for a spreadsheet's empty row. */
    boolean isBlank() {
        return used() == 0 && !(isQuoted(0) && (count == 1 || !isQuoted(1)));
    }

    boolean isQuoted(int cell) {
        return kinds[cell] != PLAIN;
    }

    boolean isBlank(int cell) {
        int at = starts[cell];
        while (at < ends[cell] && bytes[at] == ' ') {
            at++;
        }
        return at == ends[cell];
    }

    String text(int cell, Charset charset) {
        String text = new String(bytes, starts[cell], ends[cell] - starts[cell], charset);
        return kinds[cell] == HAS_DOUBLED_QUOTES ? text.replace("\"\"", "\"") : text;
    }

    /** Appends a cell as a JSON string. A row that is not UTF-8 is in {@link TextInput#FALLBACK}. */
    void appendJson(int cell, boolean isUtf8, TextBuffer out) {
        if (isUtf8 && kinds[cell] != HAS_DOUBLED_QUOTES) {
            JsonText.quote(bytes, starts[cell], ends[cell], out);
        } else {
            convertInPieces(cell, isUtf8, out);
        }
    }

    /** A piece may end within a character, since UTF-8 is only copied and the fallback has one byte per character. */
    private void convertInPieces(int cell, boolean isUtf8, TextBuffer out) {
        out.append('"');
        for (int at = starts[cell]; at < ends[cell]; ) {
            int pieceEnd = Math.min(ends[cell], at + TextInput.PIECE_BYTES);
            int clean = at;
            for (piece.clear(); at < pieceEnd; at++) {
                if (bytes[at] == '"' && isQuoted(cell)) { // The first of a doubled quote is left out.
                    piece.append(bytes, clean, at);
                    clean = ++at;
                }
            }
            piece.append(bytes, clean, at);
            if (isUtf8) {
                JsonText.quote(piece.array(), 0, piece.length(), pieceJson.clear());
            } else {
                JsonText.quote(new String(piece.array(), 0, piece.length(), TextInput.FALLBACK), pieceJson.clear());
            }
            out.append(pieceJson.array(), 1, pieceJson.length() - 1);
        }
        out.append('"');
    }

    /** Appends the cell as it was written. */
    void appendRaw(int cell, TextBuffer out) {
        int quote = isQuoted(cell) ? 1 : 0;
        out.append(bytes, starts[cell] - quote, ends[cell] + quote);
    }

    private boolean endsCell(byte c) {
        return c == delimiter || c == '\n' || c == '\r';
    }

    private int afterSpaces(int start, int limit) {
        int at = start;
        while (at < limit && bytes[at] == ' ' && delimiter != ' ') {
            at++;
        }
        return at;
    }

    /** Returns the offset after the closing quote, or -1. */
    private int quoted(int start, int limit) {
        int kind = QUOTED;
        for (int at = start; at < limit; at++) {
            if (bytes[at] == '"') {
                if (at + 1 == limit || bytes[at + 1] != '"') {
                    add(start, at, kind);
                    return at + 1;
                }
                kind = HAS_DOUBLED_QUOTES;
                at++;
            } else if (bytes[at] == '\n') {
                innerLines++;
            }
        }
        return -1;
    }

    private ParseOutcome finish(int at, int limit, boolean isAll) {
        if (!isAll && (at == limit || (bytes[at] == '\r' && at + 1 == limit))) {
            return ParseOutcome.NEEDS_MORE;
        }
        end = at;
        next = at == limit ? at : bytes[at] == '\r' && at + 1 < limit && bytes[at + 1] == '\n' ? at + 2 : at + 1;
        return ParseOutcome.WHOLE;
    }

    private void makeRoom() {
        if (count > mostCells) {
            count = mostCells;
        } else {
            starts = Arrays.copyOf(starts, 2 * count);
            ends = Arrays.copyOf(ends, 2 * count);
            kinds = Arrays.copyOf(kinds, 2 * count);
        }
    }

    private void add(int start, int cellEnd, int kind) {
        if (count == starts.length) {
            makeRoom();
        }
        starts[count] = start;
        ends[count] = cellEnd;
        kinds[count++] = kind;
    }
}
