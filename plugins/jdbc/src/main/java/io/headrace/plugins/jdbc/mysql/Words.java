package io.headrace.plugins.jdbc.mysql;

import io.headrace.kit.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A cursor over the words of a statement. A word is a name, which may be quoted, a string, a number or one other character. */
final class Words {
    private static final Pattern WORD = Pattern.compile(
            "(?s)/\\*M?!\\d*|\\*/|/\\*.*?\\*/|(?:--\\s|#)[^\\n]*|(`(?:[^`]++|``)*+`|\"(?:[^\"\\\\]++|\\\\.|\"\")*+\"|'(?:[^'\\\\]++|\\\\.|'')*+'"
                    + "|\\d+\\.\\d+|[\\w$\\x{80}-\\x{FFFF}]++|\\S)");

    /** A statement's tables are named long before this many words, and a statement of rows may have millions. */
    private static final int MAX_WORDS = 50_000;

    private final List<String> words;
    private int at;

    private Words(List<String> words) {
        this.words = words;
    }

    /** Comments are left out, except for the text of those that the server executes. */
    static Words of(String sql) {
        return new Words(WORD.matcher(sql)
                .results()
                .map(found -> found.group(1))
                .filter(Objects::nonNull)
                .limit(MAX_WORDS)
                .toList());
    }

    boolean hasNext() {
        return at < words.size();
    }

    /** The next word as it was written, or an empty string at the end. */
    String next() {
        return hasNext() ? words.get(at++) : "";
    }

    /** Moves past these words if they come next. Each may be several alternatives between bars. */
    boolean take(String... expected) {
        for (int i = 0; i < expected.length; i++) {
            if (at + i >= words.size() || !isOneOf(expected[i], words.get(at + i))) {
                return false;
            }
        }
        at += expected.length;
        return true;
    }

    /** Moves past as many of these alternatives as come next, and returns whether there were any. */
    boolean skip(String alternatives) {
        int start = at;
        while (hasNext() && isOneOf(alternatives, words.get(at))) {
            at++;
        }
        return at > start;
    }

    /** Moves past the next occurrence of these words, or to the end. */
    boolean find(String... expected) {
        for (; hasNext(); at++) {
            if (take(expected)) {
                return true;
            }
        }
        return false;
    }

    String name() {
        String word = next();
        return word.length() > 1 && "`\"".indexOf(word.charAt(0)) >= 0
                ? word.substring(1, word.length() - 1)
                        .replace(word.substring(0, 1).repeat(2), word.substring(0, 1))
                : word;
    }

    TableName table(String schema) {
        String first = name();
        return take(".") ? new TableName(first, name()) : new TableName(schema, first);
    }

    /** The names in the parentheses that come next. */
    List<String> names() {
        List<String> names = new ArrayList<>();
        while (take("(|,")) {
            names.add(name());
        }
        take(")");
        return names;
    }

    /** The rest, split at the commas outside parentheses. */
    List<Words> clauses() {
        List<Words> clauses = new ArrayList<>();
        int start = at;
        for (int depth = 0; hasNext(); ) {
            String word = next();
            depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
            if (depth == 0 && word.equals(",")) {
                clauses.add(new Words(words.subList(start, at - 1)));
                start = at;
            }
        }
        clauses.add(new Words(words.subList(start, at)));
        return clauses;
    }

    /** Another cursor over what is left. */
    Words rest() {
        return new Words(words.subList(at, words.size()));
    }

    private static boolean isOneOf(String alternatives, String word) {
        return Stream.of(alternatives.split("\\|", -1)).anyMatch(word::equalsIgnoreCase);
    }
}
