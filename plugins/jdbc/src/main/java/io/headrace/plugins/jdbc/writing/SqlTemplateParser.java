package io.headrace.plugins.jdbc.writing;

import io.headrace.kit.expression.Expression;
import io.headrace.kit.table.Vendor;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds out where a statement's expressions stand: in a string, a quoted name, a comment, or the SQL itself. If a server's
 * settings make it read quotes differently, the statement fails, but values are still either bound or plain.
 */
final class SqlTemplateParser {
    /** Stands for an expression while the statement is read. SQL cannot hold this character. */
    private static final char PLACE = '\0';

    private static final Pattern DOLLAR_QUOTE = Pattern.compile("(?<![\\w$])\\$([A-Za-z_]\\w*)?\\$");
    private static final Pattern STRING_PREFIX = Pattern.compile("(?i)(?<!\\w)([BENX]|U&|_\\w+)\\z");

    /** PostgreSQL takes no parameter after a type's name, as in {@code DATE '2020-01-01'}. */
    private static final Pattern TYPE_PREFIX =
            Pattern.compile("(?i)(?<!\\w)(DATE|TIME|TIMESTAMP|TIMESTAMPTZ|INTERVAL)\\s*\\z");

    private static final Pattern TRANSACTION_CONTROL = Pattern.compile(
            "(?i)(^|;)\\s*(COMMIT|ROLLBACK|ABORT|START\\s+TRANSACTION)\\b|^\\s*(BEGIN|END)(\\s+(TRANSACTION|WORK))?\\s*(;|$)");
    private static final Pattern SEVERAL =
            Pattern.compile("(?is)(?!\\s*CREATE\\s+(\\w+\\s+)?TRIGGER\\b).*;\\s*[^\\s;].*");

    private final List<SqlTemplate.SqlPart> parts = new ArrayList<>();
    private final List<Expression> expressions = new ArrayList<>();

    /** The SQL since the last part. */
    private final StringBuilder pending = new StringBuilder();

    /** The whole statement without its comments and its quoted text. */
    private final StringBuilder bare = new StringBuilder();

    private final Vendor vendor;
    private final String text;
    private int at;
    private int placesRead;

    private SqlTemplateParser(Expression statement, Vendor vendor) {
        if (statement.toString().indexOf(PLACE) >= 0) {
            throw new IllegalArgumentException("it holds a NUL character. Remove that.");
        }
        StringBuilder marked = new StringBuilder();
        for (Expression piece : statement.pieces()) {
            if (piece.isLone()) {
                expressions.add(piece);
                marked.append(PLACE);
            } else {
                marked.append(piece);
            }
        }
        this.vendor = vendor;
        this.text = marked.toString();
    }

    /** Throws an {@link IllegalArgumentException} for a statement that the target cannot run. */
    static SqlTemplate parse(Expression statement, Vendor vendor) {
        return new SqlTemplateParser(statement, vendor).read();
    }

    private SqlTemplate read() {
        while (at < text.length()) {
            readToken();
        }
        endFixedText();
        if (bare.toString().replace(';', ' ').isBlank()) {
            throw new IllegalArgumentException("it is empty. Remove it.");
        }
        if (TRANSACTION_CONTROL.matcher(bare).find()) {
            throw new IllegalArgumentException(
                    "the target begins and commits its own transactions. Remove this statement.");
        }
        if (vendor == Vendor.SQLITE && SEVERAL.matcher(bare).matches()) {
            throw new IllegalArgumentException(
                    "SQLite would run only what precedes the first semicolon. List each statement by itself.");
        }
        return new SqlTemplate(parts, vendor);
    }

    private void readToken() {
        char c = text.charAt(at);
        boolean isMySql = vendor == Vendor.MYSQL;
        Matcher dollars = DOLLAR_QUOTE.matcher(text).region(at, text.length()).useTransparentBounds(true);
        if (c == '\'' || (c == '"' && isMySql)) {
            readString(c);
        } else if (c == '"' || (c == '`' && vendor != Vendor.POSTGRESQL)) {
            readEnclosed(1, String.valueOf(c));
        } else if (c == '[' && vendor == Vendor.SQLITE) {
            readEnclosed(1, "]");
        } else if (vendor == Vendor.POSTGRESQL && dollars.lookingAt()) {
            readEnclosed(dollars.group().length(), dollars.group());
        } else if (text.startsWith("/*", at)) {
            readComment(endOf(2, "*/"));
        } else if ((c == '#' && isMySql)
                || (text.startsWith("--", at)
                        && (!isMySql || at + 2 == text.length() || Character.isWhitespace(text.charAt(at + 2))))) {
            int lineEnd = text.indexOf('\n', at);
            readComment(lineEnd < 0 ? text.length() : lineEnd);
        } else {
            bare.append(c == PLACE ? '_' : c);
            copy(at + 1, false);
            if (c == '?' && vendor == Vendor.POSTGRESQL) {
                pending.append('?'); // The driver reads a doubled mark as the operator.
            }
        }
    }

    private void readEnclosed(int openerLength, String closer) {
        bare.append('_');
        copy(endOf(openerLength, closer), true);
    }

    /** An expression in a comment is left out. */
    private void readComment(int end) {
        String comment = text.substring(at, end);
        placesRead += (int) comment.chars().filter(c -> c == PLACE).count();
        pending.append(comment.replace(PLACE, ' '));
        bare.append(' ');
        at = end;
    }

    private void readString(char quote) {
        Matcher prefixed = STRING_PREFIX.matcher(pending);
        String prefix = prefixed.find() ? prefixed.group() : "";
        boolean hasEscapes = vendor == Vendor.MYSQL || (vendor == Vendor.POSTGRESQL && prefix.equalsIgnoreCase("E"));
        List<SqlTemplate.SqlPart> inside = new ArrayList<>();
        StringBuilder fixed = new StringBuilder();
        int start = at++;
        for (char c = take(); c != quote || text.startsWith(String.valueOf(quote), at); c = take()) {
            if (c == PLACE) {
                inside.add(new SqlTemplate.FixedText(fixed.toString()));
                inside.add(nextPlace(true));
                fixed.setLength(0);
            } else if (c == '\\' && hasEscapes && !text.startsWith(String.valueOf(PLACE), at)) {
                fixed.append(unescaped(take()));
            } else {
                fixed.append(c == quote ? take() : c);
            }
        }
        bare.append('_');
        if (inside.isEmpty()) {
            pending.append(text, start, at);
        } else {
            inside.add(new SqlTemplate.FixedText(fixed.toString()));
            bind(prefix, new SqlTemplate.BoundString(inside));
        }
    }

    private void bind(String prefix, SqlTemplate.BoundString string) {
        if (!prefix.isEmpty() && !prefix.equalsIgnoreCase("N")) {
            throw new IllegalArgumentException(
                    "a string with the prefix " + prefix + " cannot hold an expression. Remove the prefix.");
        }
        pending.setLength(pending.length() - prefix.length());
        Matcher typed = TYPE_PREFIX.matcher(pending.toString());
        boolean isCast = vendor == Vendor.POSTGRESQL && typed.find();
        if (isCast) {
            pending.replace(typed.start(), pending.length(), "CAST(");
        }
        endFixedText();
        parts.add(string);
        pending.append(isCast ? " AS " + typed.group(1) + ")" : "");
    }

    /** What a backslash and this character stand for in MySQL. */
    private static String unescaped(char c) {
        return switch (c) {
            case '0' -> "\0";
            case 'b' -> "\b";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 't' -> "\t";
            case 'Z' -> "\032";
            case '%', '_' -> "\\" + c;
            default -> String.valueOf(c);
        };
    }

    private char take() {
        if (at == text.length()) {
            throw new IllegalArgumentException("a string is not closed. Add its second quote.");
        }
        return text.charAt(at++);
    }

    private int endOf(int openerLength, String closer) {
        int found = text.indexOf(closer, at + openerLength);
        if (found < 0) {
            throw new IllegalArgumentException(
                    text.substring(at, at + openerLength) + " is not closed. Add " + closer + ".");
        }
        return found + closer.length();
    }

    private void copy(int end, boolean isEnclosed) {
        for (; at < end; at++) {
            if (text.charAt(at) == PLACE) {
                endFixedText();
                parts.add(nextPlace(isEnclosed));
            } else {
                pending.append(text.charAt(at));
            }
        }
    }

    private SqlTemplate.ValuePlace nextPlace(boolean isEnclosed) {
        Expression expression = expressions.get(placesRead++);
        return new SqlTemplate.ValuePlace(expression, expression.compile(), isEnclosed);
    }

    private void endFixedText() {
        parts.add(new SqlTemplate.FixedText(pending.toString()));
        pending.setLength(0);
    }
}
