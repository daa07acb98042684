package io.headrace.plugins.jdbc.writing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.value.FieldType;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.Vendor;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The column types whose servers change a value in silence in a way that the type's kind and size do not show. */
final class Quirks {
    /** The types that {@link #keep} checks in PostgreSQL. */
    static final Set<String> LOSSY_IN_POSTGRES = Set.of("money", "name", "\"char\"");

    private static final Pattern FIXED_PLACES = Pattern.compile("(?:float|double)\\(\\d+,(\\d+)\\).*");
    private static final Pattern SQLITE_REAL = Pattern.compile("(?i)(?!.*int).*(real|floa|doub).*");
    private static final Pattern ZERO_DATE = Pattern.compile("^(0000|\\d{4}-00|\\d{4}-\\d\\d-00)\\b");
    private static final Pattern OUTSIDE_MYSQL = Pattern.compile("infinity|BC$|^\\d{5}");
    private static final Pattern OUTSIDE_A_DAY = Pattern.compile("^(-|\\d{3}|[3-9]\\d|2[5-9]|24:(?!00:00(\\.0*)?$))");
    private static final int MONEY_PLACES = 2;
    private static final int NAME_BYTES = 63;
    private static final int FIRST_YEAR = 1901;

    private Quirks() {}

    /** Whether the column keeps a value that suits its kind. {@code text} is the datum's. */
    static boolean keep(Datum datum, String text, SqlType type) {
        return switch (type.vendor()) {
            case POSTGRESQL -> inPostgres(datum, text, type);
            case MYSQL -> inMySql(datum, text, type);
            case SQLITE -> inSqlite(datum, text, type);
            case OTHER -> true;
        };
    }

    /** Whether another database's value is one that this server refuses in a column of this type. */
    static boolean refuse(String text, SqlType type) {
        boolean isPostgres = type.vendor() == Vendor.POSTGRESQL;
        return type.vendor() != Vendor.SQLITE
                && switch (type.kind()) {
                    case DECIMAL, FLOAT, DOUBLE -> !isPostgres && (text.equals("NaN") || text.endsWith("Infinity"));
                    case DATE, DATETIME, ZONED ->
                        (isPostgres ? ZERO_DATE : OUTSIDE_MYSQL).matcher(text).find();
                    case TIME -> isPostgres && OUTSIDE_A_DAY.matcher(text).find();
                    case JSON ->
                        type.text().equals("jsonb") && text.replace("\\\\", "").contains("\\u0000");
                    case TEXT, OTHER, ARRAY -> isPostgres && text.indexOf(0) >= 0;
                    case BOOLEAN, INTEGER, BYTES -> false;
                };
    }

    private static boolean inPostgres(Datum datum, String text, SqlType type) {
        return switch (type.text()) {
            case "money" -> hasAtMost(MONEY_PLACES, datum);
            case "name" -> text.getBytes(UTF_8).length <= NAME_BYTES;
            case "\"char\"" -> text.length() <= 1 || text.startsWith("\\");
            default -> true;
        };
    }

    private static boolean inMySql(Datum datum, String text, SqlType type) {
        String name = type.text();
        return switch (type.kind()) {
            case FLOAT, DOUBLE -> {
                Matcher fixed = name.contains("(") ? FIXED_PLACES.matcher(name) : null;
                yield fixed == null || !fixed.matches() || hasAtMost(Integer.parseInt(fixed.group(1)), datum);
            }
            // A year of two digits would be given a century.
            case INTEGER ->
                !name.startsWith("year")
                        || text.equals("0")
                        || requireNonNull(datum.number()).intValue() >= FIRST_YEAR;
            // A shorter value would be padded with zeros.
            case BYTES -> !name.startsWith("binary") || Base64.getDecoder().decode(text).length >= type.size();
            // A number that is no member would be taken for a member's index.
            case OTHER ->
                !(name.startsWith("enum(") || name.startsWith("set("))
                        || datum.number() == null
                        || name.contains("'" + text + "'");
            default -> true;
        };
    }

    /** A column that is not for text makes a 64-bit integer or a double of any number, even of one in a string. */
    private static boolean inSqlite(Datum datum, String text, SqlType type) {
        if (type.kind() == SqlType.SqlKind.TEXT
                || !(datum.isNumber() || (datum.type() == FieldType.STRING && isNumericInSqlite(type)))) {
            return true;
        }
        Datum bare = datum.with(text.strip());
        BigDecimal number = bare.number();
        return number == null
                || bare.fitsDouble()
                || (number.scale() == 0
                        && number.toBigInteger().bitLength() < Long.SIZE
                        && !SQLITE_REAL.matcher(type.text()).matches());
    }

    /** Whether it is a column of SQLite's that turns strings of digits into numbers. */
    static boolean isNumericInSqlite(SqlType type) {
        return type.vendor() == Vendor.SQLITE
                && type.kind() == SqlType.SqlKind.OTHER
                && !type.text().isEmpty();
    }

    private static boolean hasAtMost(int places, Datum datum) {
        BigDecimal number = datum.number();
        return number == null || number.stripTrailingZeros().scale() <= places;
    }
}
