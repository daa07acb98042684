package io.headrace.kit.format;

import io.headrace.engine.Limits;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.JsonText;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code multiline} section of a file source, which joins the lines of one event into one record. */
public record Multiline(
        @Setting(doc = "A regular expression that matches the beginning of each event's first line.", optional = true)
        @Nullable
        Pattern start,

        @Setting(doc = "A ready-made rule, in place of start.", optional = true) @Nullable
        MultilinePreset preset,

        @Setting(
                doc = "For tail: how long a file must rest before its last event counts as complete.",
                fallback = "2s",
                min = "10ms")
        Duration maxWait,

        @Setting(
                doc = "A longer event is stored as several records, cut between lines.",
                fallback = "1MiB",
                min = "1KiB",
                max = "16MiB")
        ByteSize maxBytes) {
    /** The values of {@code preset}. */
    public enum MultilinePreset {
        STACKTRACE
    }

    /** The lines of Java's, .NET's, Node's and Python's stack traces that are not indented, and any line that is. */
    private static final Pattern IN_TRACE = Pattern.compile(
            "\\s|Caused by: |Traceback \\(most recent call last\\)|During handling of the above|The above exception was|--- End of "
                    + "|(?=[\\w.$]++(?::|$))[\\w.$]*(?:Exception|\\wError|Throwable)(?![\\w.$])");

    private static final String TRACEBACK = "Traceback (most recent call last)";

    public Multiline {
        if ((start == null) == (preset == null)) {
            throw new IllegalArgumentException(
                    "set either start or preset, as in {start: '\\d{4}-'} or {preset: stacktrace}.");
        }
    }

    /** Returns a test of whether a line begins an event, which must be given every line in order. */
    Predicate<String> newStartTest() {
        if (start != null) {
            return this::startsEvent;
        }
        boolean[] isInTraceback = {false};
        return line -> {
            if (isIndented(line)) {
                return false;
            }
            boolean namesException = isInTraceback[0]; // Python's last line, whatever the name looks like.
            isInTraceback[0] = line.startsWith(TRACEBACK);
            return !namesException && startsEvent(line);
        };
    }

    /** Where the last event in some whole lines begins, or 0. It reads backwards, so it tests only that event's lines. */
    public int lastStart(byte[] lines, int length, Charset charset) {
        int candidate = 0;
        for (int end = length, at; end > 0; end = at) {
            at = end - 1;
            while (at > 0 && lines[at - 1] != '\n') {
                at--;
            }
            int textEnd = end - 1 > at && lines[end - 2] == '\r' ? end - 2 : end - 1;
            String line = new String(lines, at, textEnd - at, charset);
            if (start != null && startsEvent(line)) {
                return at;
            }
            if (start == null && !isIndented(line)) {
                if (candidate > 0 && !line.startsWith(TRACEBACK)) {
                    return candidate;
                }
                candidate = startsEvent(line) ? at : 0;
            }
        }
        return candidate;
    }

    private static boolean isIndented(String line) {
        return line.isBlank() || Character.isWhitespace(line.charAt(0));
    }

    /** A blank line never begins an event, and one that is too hard for the pattern always does. */
    private boolean startsEvent(String line) {
        try {
            MeteredText text = new MeteredText(line);
            return !line.isBlank()
                    && (start == null
                            ? !IN_TRACE.matcher(text).lookingAt()
                            : start.matcher(text).lookingAt());
        } catch (MeteredText.ReadsExhausted | StackOverflowError e) {
            return true;
        }
    }

    /** Throws an {@link IllegalArgumentException} unless the lines are read as plain text. */
    public static void requireText(@Nullable Multiline multiline, Format format, ReadOptions reading) {
        if (multiline != null && (format != Format.TEXT || reading.hasEnvelope())) {
            throw new IllegalArgumentException(
                    "multiline joins lines of text. Set format: text, and read each event with a parse stage.");
        }
    }

    /** Each record is a map with the field {@code text}, since a record of the kind text cannot hold a line break. */
    Decoder decoder(Content content, @Nullable Charset charset, Limits limits) throws IOException {
        MultilineDecoder events = new MultilineDecoder(
                content, charset, limits, newStartTest(), Math.min(maxBytes.bytes(), limits.maxRequestBytes() / 2));
        return item -> {
            if (!events.next(item)) {
                return false;
            }
            if (item.fault == null) {
                String text = item.value.toString();
                item.kind = PayloadKind.JSON;
                JsonText.quote(text, item.value.clear().append("{\"text\":")).append('}');
                if (!events.hasStart()) {
                    item.attribute("multilineFragment", "true");
                }
            }
            return true;
        };
    }
}
