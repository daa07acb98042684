package io.headrace.core.replay;

import io.headrace.core.config.StreamPattern;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.Position;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.kit.config.Durations;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What to replay.
 *
 * @param streams the names or patterns of the streams to show, or none for all
 * @param from reached by the first record to show
 * @param beyond reached by the first record not to show
 * @param limit most records to show
 * @param valuesOnly whether to print values without their headers
 * @param follow whether to wait for records that are not there yet
 * @param heartbeat how long a follower may be silent before it says how far it has read, or null
 * @param where what records must satisfy, or null
 * @param skipFailed whether a record for which {@code where} fails is passed over and counted
 */
public record ReplayQuery(
        Set<String> streams,
        JournalBound from,
        JournalBound beyond,
        long limit,
        boolean valuesOnly,
        boolean follow,
        @Nullable Duration heartbeat,
        @Nullable Condition where,
        boolean skipFailed) {
    /** The names of the options, which are the same on the command line and in a URL. */
    public static final List<String> OPTIONS =
            List.of("stream", "from", "after", "to", "limit", "where", "skipFailed", "values", "follow", "heartbeat");

    /**
     * Parses options as a user wrote them.
     *
     * @param prefix what the user puts before an option's name, for error messages
     */
    public static ReplayQuery parse(Map<String, String> options, String prefix, Instant now, Scope scope) {
        Set<String> streams = names(options.get("stream"));
        streams.stream()
                .filter(stream -> !Names.isReserved(stream) || isPattern(stream))
                .forEach(stream -> Names.requireStream(stream.replaceAll("[*?]", "x")));
        boolean isLatest = "latest".equals(options.get("from"));
        if (isLatest && options.containsKey("after")) {
            throw bad(prefix + "from=latest and " + prefix + "after both say where to start. Give one.");
        }
        JournalBound from = JournalBound.START;
        JournalBound beyond = JournalBound.NEVER;
        long limit = Long.MAX_VALUE;
        Duration heartbeat = null;
        for (Map.Entry<String, String> option : options.entrySet()) {
            String name = prefix + option.getKey();
            String text = option.getValue();
            switch (option.getKey()) {
                case "from" ->
                    from = isLatest
                            ? JournalBound.LATEST
                            : text.equals("earliest")
                                    ? from
                                    : from.and(Position.parse(name, text, now).from());
                case "after" -> from = from.and(after(name, text, now));
                case "to" -> beyond = Position.parse(name, text, now).beyond();
                case "limit" -> limit = count(name, text);
                case "heartbeat" -> heartbeat = interval(name, text);
                case "stream", "where", "skipFailed", "values", "follow" -> {}
                default ->
                    throw bad(Names.quote(name) + " is not a parameter. Use " + String.join(", ", OPTIONS) + ".");
            }
        }
        return new ReplayQuery(
                streams,
                from,
                beyond,
                limit,
                isOn(options, prefix, "values"),
                isOn(options, prefix, "follow"),
                heartbeat,
                options.containsKey("where") ? condition(prefix + "where", options.get("where"), scope) : null,
                isOn(options, prefix, "skipFailed"));
    }

    /** Whether the query shows a stream. */
    public boolean shows(String stream) {
        return streams.isEmpty()
                || streams.contains(stream)
                || streams.stream()
                        .anyMatch(each ->
                                isPattern(each) && StreamPattern.parse(each).matches(stream));
    }

    public static boolean isPattern(String stream) {
        return stream.contains("*") || stream.contains("?");
    }

    public ReplayQuery startingAt(JournalBound start) {
        return new ReplayQuery(streams, start, beyond, limit, valuesOnly, follow, heartbeat, where, skipFailed);
    }

    /** Splits a comma-separated option into names. A name cannot contain a comma. */
    public static Set<String> names(@Nullable String list) {
        return list == null ? Set.of() : Set.copyOf(List.of(list.split(",", -1)));
    }

    /** Parses a condition, whose surrounding <code>${...}</code> may be left out. */
    public static Condition condition(String name, String text, Scope scope) {
        try {
            return Condition.parse(text.contains("${") ? text : "${" + text + "}", scope);
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(ErrorCode.EXPRESSION_INVALID, name + ": " + e.getMessage());
        }
    }

    private static JournalBound after(String name, String text, Instant now) {
        Position position = Position.parse(name, text, now);
        if (position.isTime()) {
            throw bad(name + " takes a sequence or a change sequence. To start at a time, use from.");
        }
        return position.beyond();
    }

    private static long count(String name, String text) {
        if (!text.matches("\\d{1,18}")) {
            throw bad(name + " is " + Names.quote(text) + ", which is not a count. Use a whole number such as 100.");
        }
        return Long.parseLong(text);
    }

    private static Duration interval(String name, String text) {
        try {
            Duration interval = Durations.parse(text);
            if (interval.isZero()) {
                throw bad(name + " is zero. Use a time such as 5s.");
            }
            return interval;
        } catch (IllegalArgumentException e) {
            throw bad(name + ": " + e.getMessage());
        }
    }

    /** Reads a switch, which is off if it is left out. */
    public static boolean isOn(Map<String, String> options, String prefix, String name) {
        String text = options.getOrDefault(name, "false");
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "1", "" -> true;
            case "false", "0" -> false;
            default -> throw bad(prefix + name + " is " + Names.quote(text) + ". Use true or false.");
        };
    }

    private static HeadraceException bad(String message) {
        return new HeadraceException(ErrorCode.BAD_PARAMETER, message);
    }
}
