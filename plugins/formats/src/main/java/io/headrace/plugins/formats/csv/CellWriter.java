package io.headrace.plugins.formats.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.value.TextBuffer;
import java.util.regex.Pattern;

/** Writes cells by RFC 4180. */
record CellWriter(char delimiter, boolean escapeFormulas) {
    private static final Pattern NUMBER = Pattern.compile("[-+]\\d+([.,]\\d+)?([eE][-+]?\\d+)?");

    /** An empty string is quoted, which tells it from null. */
    void put(byte[] text, int start, int end, TextBuffer out) {
        put(text, start, end, false, out);
    }

    /** A name with a control character is quoted too, or a reader would take the header for binary data. */
    void putName(String column, TextBuffer out) {
        byte[] name = column.getBytes(UTF_8);
        put(name, 0, name.length, column.chars().anyMatch(c -> c < '\t'), out);
    }

    private void put(byte[] text, int start, int end, boolean mustQuote, TextBuffer out) {
        boolean isFormula = escapeFormulas && isFormula(text, start, end);
        boolean needsQuotes = mustQuote || start == end || isFormula;
        for (int at = start; at < end && !needsQuotes; at++) {
            byte c = text[at];
            needsQuotes = c == delimiter
                    || (c <= '"' && (c == '"' || c == '\n' || c == '\r'))
                    || (escapeFormulas && (c == ';' || c == ',' || c == '\t'));
        }
        if (!needsQuotes) {
            out.append(text, start, end);
            return;
        }
        out.append(isFormula ? "\"'" : "\"");
        int clean = start;
        for (int at = start; at < end; at++) {
            if (text[at] == '"') {
                out.append(text, clean, at + 1);
                clean = at;
            }
        }
        out.append(text, clean, end).append('"');
    }

    private static boolean isFormula(byte[] text, int start, int end) {
        int first = start;
        while (first < end && (text[first] == ' ' || text[first] == '\n')) {
            first++;
        }
        return first < end
                && "=+-@\t\r".indexOf(text[first]) >= 0
                && !NUMBER.matcher(new String(text, start, end - start, ISO_8859_1))
                        .matches();
    }
}
