package io.headrace.plugins.formats.csv;

import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.TextInput;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Finds the cells of one row by RFC 4180, allowing any line end and spaces around a quoted cell. It is reused from row to row. */
final class CsvRow {
    /** How a parse ended. */
    enum ParseOutcome {
        WHOLE,
        NEEDS_MORE,
        QUOTE_NOT_CLOSED,
        TEXT_AFTER_QUOTE
    }

    private static final int INTS_PER_CELL = 3;
    private static final int PLAIN = 0;
    private static final int QUOTED = 1;
    private static final int HAS_DOUBLED_QUOTES = 2;

    private final byte delimiter;
    private final int mostCells;
    private long bytesScannedInVain;
    private byte[] bytes = {};
    private int[] cells = new int[16 * INTS_PER_CELL];
    private int count;
    private int end;
    private int next;
    private int innerLines;
    private boolean spaced;

    CsvRow(char delimiter) {
        this(delimiter, CsvFormat.MAX_COLUMNS);
    }

    /** A row with more cells than {@code mostCells} counts as having more, but not all are kept, so that it takes bounded memory. */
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
        bytesScannedInVain +=
                (outcome == ParseOutcome.QUOTE_NOT_CLOSED ? limit : cells[(count - 1) * INTS_PER_CELL + 1]) - start;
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
                && IntStream.range(1, count).allMatch(cell -> {
                    int start = cells[cell * INTS_PER_CELL];
                    return cells[cell * INTS_PER_CELL + 2] == PLAIN
                            ? start < end && bytes[start] == ' '
                            : bytes[start - 2] == ' ';
                });
    }

    int count() {
        return count;
    }

    /** How many bytes it has gone through, over all rows, only to find an unsound quote. */
    long bytesScannedInVain() {
        return bytesScannedInVain;
    }

    /** Where its text ends, and where the next row starts. */
    int end() {
        return end;
    }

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

    /** A row of nulls is written with only its first cell in quotes, which tells it from a spreadsheet's empty one. */
    boolean isBlank() {
        return used() == 0 && !(cells[2] != PLAIN && (count == 1 || cells[INTS_PER_CELL + 2] == PLAIN));
    }

    boolean isQuoted(int cell) {
        return cells[cell * INTS_PER_CELL + 2] != PLAIN;
    }

    boolean isBlank(int cell) {
        int at = cells[cell * INTS_PER_CELL];
        while (at < cells[cell * INTS_PER_CELL + 1] && bytes[at] == ' ') {
            at++;
        }
        return at == cells[cell * INTS_PER_CELL + 1];
    }

    String text(int cell, Charset charset) {
        int at = cell * INTS_PER_CELL;
        String text = new String(bytes, cells[at], cells[at + 1] - cells[at], charset);
        return cells[at + 2] == HAS_DOUBLED_QUOTES ? text.replace("\"\"", "\"") : text;
    }

    /** {@code isUtf8} says whether {@code charset} is that, which is asked once for the row. */
    void appendJson(int cell, boolean isUtf8, Charset charset, TextBuffer out) {
        int at = cell * INTS_PER_CELL;
        if (isUtf8 && cells[at + 2] != HAS_DOUBLED_QUOTES) {
            JsonText.quote(bytes, cells[at], cells[at + 1], out);
        } else {
            JsonText.quote(text(cell, charset), out);
        }
    }

    /** Takes a cell in pieces, which may end within a character: UTF-8 is copied, and the other charset has one byte to each. */
    void appendLongJson(int cell, boolean isUtf8, Charset charset, TextBuffer out) {
        int at = cell * INTS_PER_CELL;
        TextBuffer piece = new TextBuffer();
        TextBuffer json = new TextBuffer();
        out.append('"');
        for (int next = cells[at]; next < cells[at + 1]; ) {
            for (piece.clear(); next < cells[at + 1] && piece.length() < TextInput.PIECE_BYTES; next++) {
                piece.write(bytes[next]);
                next += bytes[next] == '"' && cells[at + 2] == HAS_DOUBLED_QUOTES ? 1 : 0;
            }
            if (isUtf8) {
                JsonText.quote(piece.array(), 0, piece.length(), json.clear());
            } else {
                JsonText.quote(new String(piece.array(), 0, piece.length(), charset), json.clear());
            }
            out.append(json.array(), 1, json.length() - 1);
        }
        out.append('"');
    }

    /** Appends the cell as it was written. */
    void appendRaw(int cell, TextBuffer out) {
        int at = cell * INTS_PER_CELL;
        int quote = cells[at + 2] == PLAIN ? 0 : 1;
        out.append(bytes, cells[at] - quote, cells[at + 1] + quote);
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
            cells = Arrays.copyOf(cells, 2 * cells.length);
        }
    }

    private void add(int start, int cellEnd, int kind) {
        if (count * INTS_PER_CELL == cells.length) {
            makeRoom();
        }
        int at = count++ * INTS_PER_CELL;
        cells[at] = start;
        cells[at + 1] = cellEnd;
        cells[at + 2] = kind;
    }
}
