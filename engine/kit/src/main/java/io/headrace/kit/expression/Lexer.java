package io.headrace.kit.expression;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the tokens inside {@code ${...}}. */
final class Lexer {
    static final Pattern NUMBER = Pattern.compile("(\\d+\\.\\d*|\\.\\d+|\\d+)([eE][-+]?\\d+)?");
    static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");

    /** A name with a bracket after it. A dot for the colon is a common slip, and is read so that it can be explained. */
    static final Pattern CALL = Pattern.compile("[A-Za-z_]\\w*([:.][A-Za-z_]\\w*)?(?=\\s*\\()");

    private final String text;
    private int at;

    Lexer(String text) {
        this.text = text;
    }

    void moveTo(int offset) {
        at = offset;
    }

    /** The offset after the last token. */
    int end() {
        return at;
    }

    /** The offset of the next token. */
    int next() {
        int next = at;
        while (next < text.length() && Character.isWhitespace(text.charAt(next))) {
            next++;
        }
        return next;
    }

    /** Takes a symbol, or a word that is not the start of a longer one. */
    boolean take(String token) {
        int start = next();
        int end = start + token.length();
        boolean runsOn = Character.isLetter(token.charAt(0))
                && end < text.length()
                && Character.isJavaIdentifierPart(text.charAt(end));
        if (!text.startsWith(token, start) || runsOn) {
            return false;
        }
        at = end;
        return true;
    }

    /** The only escapes are a backslash and a quote. */
    @Nullable
    String takeString() {
        int start = next();
        if (start == text.length() || "'\"".indexOf(text.charAt(start)) < 0) {
            return null;
        }
        StringBuilder string = new StringBuilder();
        for (at = start + 1; at < text.length() && text.charAt(at) != text.charAt(start); at++) {
            if (text.charAt(at) == '\\' && at + 1 < text.length() && "\\'\"".indexOf(text.charAt(++at)) < 0) {
                throw mistake(
                        at - 1, "a backslash can only escape a quote or another backslash. Double it.", at, at, "\\");
            }
            string.append(text.charAt(at));
        }
        if (at++ >= text.length()) {
            throw mistake(start, "this string is not closed. Add the other " + text.charAt(start) + ".");
        }
        return string.toString();
    }

    Mistake expected(String what) {
        int start = next();
        return mistake(
                start,
                "expected " + what + " but "
                        + (start == text.length()
                                ? "the text ends"
                                : "found '" + Character.toString(text.codePointAt(start)) + "'")
                        + ".");
    }

    Mistake mistake(int offset, String causeAndFix) {
        return new Mistake(offset, causeAndFix, null, true);
    }

    /** A mistake whose correction is to replace a range of the text with {@code replacement}. */
    Mistake mistake(int offset, String causeAndFix, int start, int end, String replacement) {
        return new Mistake(offset, causeAndFix, text.substring(0, start) + replacement + text.substring(end), true);
    }

    /** Takes the next token if it has this form. */
    @Nullable
    String take(Pattern form) {
        Matcher match = form.matcher(text).region(next(), text.length());
        if (!match.lookingAt()) {
            return null;
        }
        at = match.end();
        return match.group();
    }
}
