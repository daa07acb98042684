package io.headrace.plugins.formats.logs;

/** Walks through one log line. Each method throws a {@link LineMismatch} that says what it expected. */
final class LineCursor {
    /** What is expected in place of a carriage return. The lines of a file that has only those would otherwise run together. */
    static final String LINE_FEED = "a line feed, since a carriage return alone does not end a line";

    private final String line;
    private int at;

    LineCursor(String line) {
        this.line = line;
        if (line.indexOf('\r') >= 0) {
            throw mismatch(line.indexOf('\r'), LINE_FEED);
        }
    }

    int position() {
        return at;
    }

    boolean hasMore() {
        return at < line.length();
    }

    /** Passes this character, if it is the next. */
    boolean skip(char wanted) {
        boolean isNext = hasMore() && line.charAt(at) == wanted;
        at += isNext ? 1 : 0;
        return isNext;
    }

    /** Passes spaces and tabs, and returns whether anything follows them. */
    boolean skipBlanks() {
        while (skip(' ') || skip('\t')) {
            // Each call passes one.
        }
        return hasMore();
    }

    /** Takes the text up to the end or to one of these characters, which it does not pass. */
    String until(String ends) {
        int start = at;
        while (hasMore() && ends.indexOf(line.charAt(at)) < 0) {
            at++;
        }
        return line.substring(start, at);
    }

    /** Takes the text up to this delimiter, and passes the delimiter. */
    String through(String delimiter, String expected) {
        int end = line.indexOf(delimiter, at);
        if (end < 0) {
            throw mismatch(at, expected);
        }
        String text = line.substring(at, end);
        at = end + delimiter.length();
        return text;
    }

    /** Takes the text up to a delimiter that no backslash escapes, with its escapes as they are, and passes the delimiter. */
    String throughUnescaped(char delimiter, String expected) {
        int start = at;
        int end = at;
        while (end < line.length() && line.charAt(end) != delimiter) {
            end += line.charAt(end) == '\\' ? 2 : 1;
        }
        if (end >= line.length()) {
            throw mismatch(start, expected);
        }
        at = end + 1;
        return line.substring(start, end);
    }

    LineMismatch mismatch(int from, String expected) {
        return LineMismatch.at(line, from, expected);
    }
}
