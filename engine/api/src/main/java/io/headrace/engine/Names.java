package io.headrace.engine;

import java.util.regex.Pattern;

/** The rules for the names of streams, sources and producers, and the quoting of users' text in messages. */
public final class Names {
    public static final String RULE =
            "Use 1 to 128 letters, digits, dots, underscores or hyphens, starting with a letter or digit.";

    private static final String ERRORS_PREFIX = "errors.";
    private static final String EVENTS_PREFIX = "events.";

    /** No sender can write a name with this prefix or the next. */
    private static final String REDRIVE_PREFIX = "_redrive.";

    private static final String TICKS_PREFIX = "_ticks.";

    private static final int MAX_LENGTH = 128;
    private static final int MAX_QUOTED_LENGTH = 140;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private Names() {}

    public static boolean isValid(String name) {
        if (name.isEmpty() || name.length() > MAX_LENGTH) {
            return false;
        }
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            boolean alphanumeric = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
            if (!alphanumeric && (i == 0 || (c != '.' && c != '_' && c != '-'))) {
                return false;
            }
        }
        return true;
    }

    /** Whether only the engine may write to this stream. */
    public static boolean isReserved(String stream) {
        return stream.startsWith(ERRORS_PREFIX)
                || stream.startsWith(EVENTS_PREFIX)
                || stream.startsWith(REDRIVE_PREFIX)
                || stream.startsWith(TICKS_PREFIX);
    }

    public static String errorStream(String sourceId) {
        return ERRORS_PREFIX + sourceId;
    }

    public static String eventStream(String flowId) {
        return EVENTS_PREFIX + flowId;
    }

    public static String redriveStream(String flowId) {
        return REDRIVE_PREFIX + flowId;
    }

    public static String tickStream(String flowId) {
        return TICKS_PREFIX + flowId;
    }

    /** Returns the name, or throws a {@link HeadraceException} if it is not a valid stream name. */
    public static String requireStream(String stream) {
        if (!isValid(stream)) {
            throw new HeadraceException(
                    ErrorCode.STREAM_NAME_INVALID, quote(stream) + " is not a stream name. " + RULE);
        }
        return stream;
    }

    /** Returns the name, or throws a {@link HeadraceException} if a source may not write to that stream. */
    public static String requireWritableStream(String stream) {
        if (isReserved(requireStream(stream))) {
            throw new HeadraceException(
                    ErrorCode.STREAM_RESERVED,
                    quote(stream)
                            + " is reserved: only Headrace writes to errors.* and events.*. Choose another name.");
        }
        return stream;
    }

    /** Quotes a user's text for a one-line message. Long text is cut short, and control characters are replaced. */
    public static String quote(String text) {
        String shown = text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text;
        return "'" + UNPRINTABLE.matcher(shown).replaceAll("?") + "'";
    }
}
