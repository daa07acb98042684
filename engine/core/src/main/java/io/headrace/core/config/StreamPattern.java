package io.headrace.core.config;

import io.headrace.engine.Names;
import io.headrace.engine.config.Written;
import java.util.regex.Pattern;

/** A stream's name, in which {@code *} stands for any text and {@code ?} for one character. */
public final class StreamPattern implements Written {
    private final String text;
    private final Pattern form;

    private StreamPattern(String text) {
        this.text = text;
        this.form = Pattern.compile(text.replace(".", "\\.").replace("*", ".*").replace('?', '.'));
    }

    public static StreamPattern parse(String text) {
        if (!Names.isValid(text.replaceAll("[*?]", "x"))) {
            throw new IllegalArgumentException(Names.quote(text) + " is not a stream name or pattern. " + Names.RULE
                    + " A * stands for any text.");
        }
        return new StreamPattern(text);
    }

    /** A flow reads its own errors and events only by their full name. */
    boolean matches(String stream, String flow) {
        boolean own = stream.equals(Names.errorStream(flow)) || stream.equals(Names.eventStream(flow));
        return own ? text.equals(stream) : matches(stream);
    }

    /** Whether some name matches both this pattern and another, which stands for no errors or events. */
    boolean overlaps(String other) {
        // Whether the rest of this pattern from i can meet the rest of the other from j.
        boolean[][] meets = new boolean[text.length() + 2][other.length() + 2];
        for (int i = text.length(); i >= 0; i--) {
            for (int j = other.length(); j >= 0; j--) {
                char mine = i < text.length() ? text.charAt(i) : 0;
                char theirs = j < other.length() ? other.charAt(j) : 0;
                if (mine == '*' || theirs == '*') {
                    meets[i][j] = meets[i + 1][j] || meets[i][j + 1];
                } else if (mine == 0 || theirs == 0) {
                    meets[i][j] = mine == theirs;
                } else {
                    meets[i][j] = (mine == theirs || mine == '?' || theirs == '?') && meets[i + 1][j + 1];
                }
            }
        }
        return !Names.isReserved(text) && meets[0][0];
    }

    /** Errors and events match only a pattern that names their prefix. */
    public boolean matches(String stream) {
        return Names.isReserved(stream) == Names.isReserved(text)
                && form.matcher(stream).matches();
    }

    @Override
    public String toString() {
        return text;
    }

    /** Rises with the number of characters that the pattern spells out. It is highest for the name itself. */
    public int specificity() {
        return 2 * text.replaceAll("[*?]", "").length() + (text.contains("*") ? 0 : 1);
    }
}
