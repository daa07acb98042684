package io.headrace.plugins.stages.columns;

import io.headrace.engine.Names;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cursor over the tokens of a column expression. */
final class SqlTokens {
    private static final Pattern TOKEN = Pattern.compile(
            "[xX]?'(?:[^']++|'')*+'|(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?|\\$\\{[^}]+}|\\$?[\\p{L}_][\\p{L}\\p{N}_]*|\\|\\||<<|>>|[<>=!]=|<>|\\S");

    private final Matcher matcher;
    private final int length;
    private String current = "";
    private int column;

    SqlTokens(String text) {
        this.matcher = TOKEN.matcher(text);
        this.length = text.length();
        take();
    }

    /** The next token, or an empty string at the end. */
    String peek() {
        return current;
    }

    int column() {
        return column;
    }

    String take() {
        String taken = current;
        boolean found = matcher.find();
        current = found ? matcher.group() : "";
        column = (found ? matcher.start() : length) + 1;
        return taken;
    }

    boolean accept(String word) {
        boolean found = current.equalsIgnoreCase(word);
        if (found) {
            take();
        }
        return found;
    }

    void expect(String word) {
        if (!accept(word)) {
            throw expected(word);
        }
    }

    IllegalArgumentException expected(String what) {
        return mistake(
                column,
                "expected " + what + ", but "
                        + (current.isEmpty() ? "the expression ends." : "found " + Names.quote(current) + "."));
    }

    static IllegalArgumentException mistake(int column, String causeAndFix) {
        return new IllegalArgumentException("column " + column + ": " + causeAndFix);
    }
}
