package io.headrace.kit.record;

import io.headrace.engine.value.Trees;
import java.time.Duration;
import java.time.LocalTime;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The values of Debezium's that do not mean what their type says. */
public final class DebeziumValues {
    /** Stands in for a large value that the database did not send. */
    public static final String UNAVAILABLE = "__debezium_unavailable_value";

    private static final long INFINITY = 9_223_372_036_825_200_000L;
    private static final long MINUS_INFINITY = -9_223_372_036_832_400_000L;

    private DebeziumValues() {}

    /** PostgreSQL's word for a timestamp that is infinite, or null for any other. */
    public static @Nullable String infinity(long timestamp) {
        return timestamp == INFINITY ? "infinity" : timestamp == MINUS_INFINITY ? "-infinity" : null;
    }

    /** MySQL's text for a time that is negative or longer than a day, or null for a time of day. */
    public static @Nullable String beyondDay(Duration span) {
        if (!span.isNegative() && span.toDays() == 0) {
            return null;
        }
        String rest = Trees.text(LocalTime.MIDNIGHT.plus(span.abs())).substring(2);
        String hours = String.format(Locale.ROOT, "%02d", span.abs().toHours());
        return (span.isNegative() ? "-" : "") + hours + rest;
    }
}
