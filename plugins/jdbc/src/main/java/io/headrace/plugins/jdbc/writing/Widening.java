package io.headrace.plugins.jdbc.writing;

import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.SqlType.SqlKind;
import io.headrace.kit.table.Vendor;
import org.jspecify.annotations.Nullable;

/** Which wider type can take a column's place without changing any value that it holds. */
final class Widening {
    private Widening() {}

    /** A type that holds all that both hold, or null if {@code old} already does or there is no safe one. */
    static @Nullable SqlType of(SqlType old, SqlType needed) {
        boolean isSameKind = old.kind() == needed.kind();
        return switch (old.kind()) {
            case INTEGER -> isSameKind ? integers(old, needed) : decimals(old, needed);
            case DECIMAL -> decimals(old, needed);
            case FLOAT -> needed.kind() == SqlKind.DOUBLE && !needed.text().isEmpty() ? needed : null;
            case TEXT, BYTES ->
                isSameKind
                                && old.size() != 0
                                && (needed.size() == 0 || needed.size() > old.size())
                                && !old.text().startsWith("binary")
                        ? needed
                        : null;
            case TIME, DATETIME, ZONED -> isSameKind && needed.size() > old.size() ? needed : null;
            case DATE -> needed.kind() == SqlKind.DATETIME ? needed : null;
            case BOOLEAN, DOUBLE, JSON, ARRAY, OTHER -> null;
        };
    }

    private static @Nullable SqlType integers(SqlType old, SqlType needed) {
        if (holds(old, needed)) {
            return null;
        }
        return holds(needed, old) ? needed : SqlType.of(SqlKind.INTEGER, Math.max(old.size(), needed.size()), 0);
    }

    private static boolean holds(SqlType outer, SqlType inner) {
        return outer.size() >= inner.size() && (outer.scale() != SqlType.UNSIGNED || inner.scale() == SqlType.UNSIGNED);
    }

    private static @Nullable SqlType decimals(SqlType old, SqlType needed) {
        boolean isNumber =
                needed.kind().compareTo(SqlKind.INTEGER) >= 0 && needed.kind().compareTo(SqlKind.DOUBLE) <= 0;
        if (!isNumber || old.size() == 0) {
            return null;
        }
        int before = Math.max(old.precision() - old.places(), needed.precision() - needed.places());
        int places = Math.max(old.places(), needed.places());
        if (needed.size() == 0 && old.vendor() == Vendor.MYSQL) {
            places = Math.max(places, TypeNames.MYSQL_PLACES);
            before = Math.max(before, TypeNames.MYSQL_DIGITS - places);
        } else if (needed.size() == 0) {
            return SqlType.of(SqlKind.DECIMAL, 0, 0);
        }
        boolean isWider = before + places > old.precision();
        return isWider && (old.vendor() != Vendor.MYSQL || before + places <= TypeNames.MYSQL_DIGITS)
                ? SqlType.of(SqlKind.DECIMAL, before + places, places)
                : null;
    }
}
