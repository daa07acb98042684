package io.headrace.app.oracle;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads values in a form that is the same for every vendor, and that loses nothing. */
final class Cells {
    private static final Pattern TIME = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T]([\\d:.]+))?(Z|[+-][\\d:]+)?");

    private Cells() {}

    /**
     * A value that does not fit the type is returned marked, and so equals no source value.
     *
     * @param type the source column's type. The copy's column may have a wider one.
     */
    static String read(ResultSet row, int index, ColumnType type) throws SQLException {
        if (type == ColumnType.BYTES) {
            byte[] bytes = row.getBytes(index);
            return row.wasNull()
                    ? "NULL"
                    : "0x" + (bytes == null ? "" : HexFormat.of().formatHex(bytes));
        }
        return spell(row.getString(index), type);
    }

    /** The same for a value as text, with bytes in hex. */
    static String spell(String text, ColumnType type) {
        if (text == null) {
            return "NULL";
        }
        try {
            return switch (type) {
                case SMALLINT, INT, BIGINT, DECIMAL ->
                    new BigDecimal(text).stripTrailingZeros().toPlainString();
                case BYTES -> "0x" + text;
                case BOOLEAN ->
                    switch (text) {
                        case "t", "true", "1" -> "true";
                        case "f", "false", "0" -> "false";
                        default -> misfit(text);
                    };
                case DATE, TIMESTAMP, INSTANT -> time(text, type == ColumnType.INSTANT);
                default ->
                    "'"
                            + text.replace("\\", "\\\\")
                                    .replace("\n", "\\n")
                                    .replace("\r", "\\r")
                                    .replace("\t", "\\t") + "'";
            };
        } catch (NumberFormatException | DateTimeException e) {
            return misfit(text);
        }
    }

    /** An instant without an offset is in UTC, which is the reading session's zone. */
    private static String time(String text, boolean isInstant) {
        Matcher parts = TIME.matcher(text);
        if (!parts.matches() || (parts.group(3) != null && !isInstant)) {
            return misfit(text);
        }
        LocalDateTime local =
                LocalDateTime.parse(parts.group(1) + "T" + Objects.requireNonNullElse(parts.group(2), "00:00"));
        return isInstant
                ? local.toInstant(ZoneOffset.of(Objects.requireNonNullElse(parts.group(3), "Z")))
                        .toString()
                : local.toString();
    }

    private static String misfit(String text) {
        return "misfit(" + text + ")";
    }
}
