package io.headrace.plugins.jdbc.mysql;

import io.headrace.plugins.jdbc.TableName;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the verb and the table of a statement that the binary log holds as text. */
final class Statements {
    private static final String NAME = "(`(?:[^`]|``)++`|\"(?:[^\"]|\"\")++\"|[\\w$\\x{80}-\\x{FFFF}]++)";
    private static final Pattern ON_A_TABLE = Pattern.compile(
            "(?is)(TRUNCATE|(?:CREATE|ALTER|DROP|RENAME)(?:\\s+(?:OR|REPLACE|ONLINE|IGNORE))*\\s+TABLES?|INSERT|REPLACE|UPDATE|DELETE)"
                    + "(?:\\s+(?:TABLE|IF|NOT|EXISTS|INTO|FROM|IGNORE|LOW_PRIORITY|HIGH_PRIORITY|DELAYED|QUICK)\\b)*\\s*"
                    + NAME + "(?:\\s*\\.\\s*" + NAME + ")?");
    private static final Pattern OPENING_COMMENTS = Pattern.compile("(?s)^(?:\\s+|/\\*.*?\\*/|(?:--|#)[^\\n]*)++");

    /** A statement's first word in upper case, and the first table that it names. */
    record OnTable(String verb, TableName table) {}

    private Statements() {}

    static Optional<OnTable> read(String sql, String schema) {
        Matcher found = ON_A_TABLE.matcher(OPENING_COMMENTS.matcher(sql).replaceFirst(""));
        if (!found.lookingAt()) {
            return Optional.empty();
        }
        TableName table = found.group(3) == null
                ? new TableName(schema, unquote(found.group(2)))
                : new TableName(unquote(found.group(2)), unquote(found.group(3)));
        return Optional.of(
                new OnTable(found.group(1).replaceFirst("(?s)\\s.*", "").toUpperCase(Locale.ROOT), table));
    }

    private static String unquote(String name) {
        String mark = name.substring(0, 1);
        return "`\"".contains(mark) ? name.substring(1, name.length() - 1).replace(mark + mark, mark) : name;
    }
}
