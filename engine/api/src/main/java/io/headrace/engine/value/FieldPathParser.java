package io.headrace.engine.value;

import io.headrace.engine.Names;
import java.util.ArrayList;
import java.util.List;

/** Reads a field path by StreamSets' rules for quotes, backslashes and doubled characters. */
final class FieldPathParser {
    private final String text;
    private int at;

    FieldPathParser(String text) {
        this.text = text;
        this.at = text.startsWith("/[") && !text.startsWith("/[[") ? 1 : 0;
    }

    List<FieldPath.Step> steps() {
        List<FieldPath.Step> steps = new ArrayList<>();
        while (at < text.length()) {
            char opening = text.charAt(at++);
            if (opening != '/' && opening != '[') {
                throw bad(
                        at == 1
                                ? "it must start with / or [. Did you mean '/" + text.replace('.', '/') + "'?"
                                : "expected / or [ at character " + at + ".");
            }
            steps.add(opening == '/' ? key() : index());
        }
        return steps;
    }

    private FieldPath.Step index() {
        int close = text.indexOf(']', at);
        String inside = close < 0 ? "" : text.substring(at, close);
        if (!inside.matches("\\*|\\d{1,9}")) {
            throw bad("brackets hold an index, as in [0]. Put a key that has brackets in quotes.");
        }
        at = close + 1;
        return new FieldPath.Step(null, inside.equals("*") ? FieldPath.Step.ANY : Integer.parseInt(inside));
    }

    private FieldPath.Step key() {
        if (at < text.length() && isQuote(text.charAt(at))) {
            return new FieldPath.Step(quoted(text.charAt(at++)), 0);
        }
        StringBuilder key = new StringBuilder();
        while (at < text.length()) {
            char c = text.charAt(at);
            if ("/[]".indexOf(c) < 0) {
                key.append(character());
            } else if (at + 1 < text.length() && text.charAt(at + 1) == c) {
                key.append(c);
                at += 2;
            } else {
                break;
            }
        }
        if (key.isEmpty()) {
            throw bad("a key is missing after a /. Remove the /, or write '' for the empty key.");
        }
        return new FieldPath.Step(key.toString(), key.toString().equals("*") ? FieldPath.Step.ANY : 0);
    }

    private String quoted(char quote) {
        StringBuilder key = new StringBuilder();
        while (at < text.length() && text.charAt(at) != quote) {
            key.append(character());
        }
        if (at++ == text.length()) {
            throw bad("a quote is not closed. Add the other " + quote + ".");
        }
        return key.toString();
    }

    private char character() {
        char c = text.charAt(at++);
        if (c != '\\' || at == text.length()) {
            return c;
        }
        // Two backslashes before a quote give the quote too, unless it is the one that ends the key.
        if (text.charAt(at) == '\\'
                && at + 2 < text.length()
                && isQuote(text.charAt(at + 1))
                && "/[".indexOf(text.charAt(at + 2)) < 0) {
            at++;
        }
        return text.charAt(at) == '\\' || isQuote(text.charAt(at)) ? text.charAt(at++) : c;
    }

    private static boolean isQuote(char c) {
        return c == '\'' || c == '"';
    }

    private IllegalArgumentException bad(String causeAndFix) {
        return new IllegalArgumentException(Names.quote(text) + " is not a field path: " + causeAndFix);
    }
}
