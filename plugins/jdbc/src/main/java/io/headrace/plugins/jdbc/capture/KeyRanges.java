package io.headrace.plugins.jdbc.capture;

import static java.util.Objects.requireNonNull;

import io.headrace.kit.table.SqlType;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides whether a change is new to a table whose key ranges were loaded from different snapshots. */
final class KeyRanges {
    /** What a change means to the rows that were loaded. */
    enum Verdict {
        /** The row was loaded before the change. */
        OWED,
        /** The row was loaded with the change already made. */
        LOADED,
        /** The row moved to a range that was loaded with it, so only its old self must go. */
        LEAVES,
        /** The row came from a range that was loaded without it. */
        ENTERS,
        UNCLEAR
    }

    /** Gives the source's session. */
    @FunctionalInterface
    interface Sessions {
        SqlSession get() throws SQLException;
    }

    private final Sessions sessions;

    KeyRanges(Sessions sessions) {
        this.sessions = sessions;
    }

    Verdict judge(
            TrackedTable tracked, CapturedTable table, @Nullable Image after, @Nullable Image before, long place) {
        Image old = before != null ? before : after;
        Image now = after != null ? after : before;
        List<Integer> order = tracked.order.stream().map(table::indexOf).toList();
        if (old == null
                || now == null
                || !order.stream().allMatch(column -> column >= 0 && old.has(column) && now.has(column))) {
            return Verdict.UNCLEAR;
        }
        try {
            boolean wasOwed = isOwed(tracked, table, order, old, place);
            boolean isOwed = (before == null || after == null) ? wasOwed : isOwed(tracked, table, order, now, place);
            if (wasOwed == isOwed) {
                return isOwed ? Verdict.OWED : Verdict.LOADED;
            }
            return wasOwed
                    ? Verdict.LEAVES
                    : IntStream.range(0, table.columns.size()).allMatch(now::has) ? Verdict.ENTERS : Verdict.UNCLEAR;
        } catch (SQLException alteredSince) {
            return Verdict.UNCLEAR;
        }
    }

    private boolean isOwed(TrackedTable tracked, CapturedTable table, List<Integer> order, Image row, long place)
            throws SQLException {
        for (TrackedTable.Part part : tracked.parts) {
            if (part.since() > place) {
                int sign = 0;
                for (int i = 0; sign == 0 && i < order.size(); i++) {
                    sign = compare(
                            table,
                            table.columns.get(order.get(i)),
                            requireNonNull(table.valueOf(row, order.get(i))),
                            part.afterKey().get(i));
                }
                return sign <= 0;
            }
        }
        return true;
    }

    /** Only the server knows how it orders text. The union gives both values the column's type and collation. */
    private int compare(CapturedTable table, Column column, String one, String other) throws SQLException {
        if (column.type().kind() == SqlType.SqlKind.INTEGER) {
            return new BigInteger(one).compareTo(new BigInteger(other));
        }
        if (column.type().kind() == SqlType.SqlKind.BYTES) {
            return Arrays.compareUnsigned(
                    Base64.getDecoder().decode(one), Base64.getDecoder().decode(other));
        }
        SqlSession session = sessions.get();
        return Integer.parseInt(session.one(
                "SELECT CASE WHEN a > b THEN 1 WHEN a < b THEN -1 ELSE 0 END FROM (SELECT %s AS a, %1$s AS b FROM %s WHERE false UNION ALL SELECT ?, ?) pair"
                        .formatted(session.vendor.quote(column.name()), table.name.sql(session.vendor)),
                one,
                other));
    }
}
