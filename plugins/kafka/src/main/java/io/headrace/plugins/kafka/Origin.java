package io.headrace.plugins.kafka;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.value.TextBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a record was first journaled, as the message header {@code headrace.origin}: a version, then these fields with spaces between
 * them. A message that has it holds our other headers too.
 */
public record Origin(OriginKind kind, long seq, long micros, String stream, String source) {
    public static final String HEADER = "headrace.origin";
    static final String JOURNAL = "headrace.journal";

    /** The attribute for the origin's {@code Q_H_CHANGE_SEQ}, since a journal's own is always its own. */
    static final String CHANGE_SEQ = "headrace.changeSeq";

    static final String BEFORE = "headrace.before";

    /** The fields' types and attributes, as JSON by path and then by name. The empty name is the type. */
    static final String FIELDS = "headrace.fields";

    private static final String VERSION = "1";
    private static final Pattern FORM =
            Pattern.compile(VERSION + " (PLAIN|CHANGE|LOAD) (\\d{1,18}) (\\d{1,17}) (\\S{1,249}) (\\S{1,128})");

    public enum OriginKind {
        PLAIN,
        CHANGE,
        LOAD
    }

    /** A header that is not sound is a {@link HeadraceException}. */
    public static Origin parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new HeadraceException(
                    text.startsWith(VERSION + " ") ? ErrorCode.PROTOCOL_INVALID : ErrorCode.FORMAT_TOO_NEW,
                    "Its " + HEADER
                            + " header is damaged, or a newer Headrace wrote it. Upgrade readers before writers.");
        }
        return new Origin(
                OriginKind.valueOf(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Long.parseLong(parts.group(3)),
                parts.group(4),
                parts.group(5));
    }

    String text() {
        return write(kind, seq, micros, stream, source, new TextBuffer()).toString();
    }

    static TextBuffer write(OriginKind kind, long seq, long micros, String stream, String source, TextBuffer out) {
        return out.append(VERSION)
                .append(' ')
                .append(kind.name())
                .append(' ')
                .appendWhole(seq, 0)
                .append(' ')
                .appendWhole(micros, 0)
                .append(' ')
                .append(stream)
                .append(' ')
                .append(source);
    }
}
