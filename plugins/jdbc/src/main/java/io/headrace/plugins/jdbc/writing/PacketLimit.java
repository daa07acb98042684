package io.headrace.plugins.jdbc.writing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.plugins.jdbc.SqlSession;
import java.math.BigDecimal;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's {@code max_allowed_packet}. The server hangs up on a statement that reaches it, which looks like an outage, so
 * such a statement must not be sent.
 */
record PacketLimit(long bytes) {
    /** A statement that was held back. Its SQLSTATE, "program limit exceeded", makes it the fault of its row. */
    static final class Exceeded extends SQLException {
        private Exceeded(String message) {
            super(message, "54000");
        }
    }

    /** No character takes more, whether in UTF-8 or escaped. */
    private static final int MOST_BYTES_PER_CHAR = 3;

    /** More than any number that a column takes, or the quotes around any other value. */
    private static final int MOST_OTHER_BYTES = 128;

    static PacketLimit of(SqlSession session) throws SQLException {
        return new PacketLimit(Long.parseLong(session.one("SELECT @@max_allowed_packet")));
    }

    /** A quick upper bound of a statement's size. */
    static long mostBytes(SqlStatement sql) {
        long chars = sql.text().length();
        for (int i = 0; i < sql.values().size(); i++) {
            Object value = sql.values().get(i);
            chars += value instanceof String text ? text.length() : value instanceof byte[] raw ? raw.length : 0;
        }
        return chars * MOST_BYTES_PER_CHAR + (long) sql.values().size() * MOST_OTHER_BYTES;
    }

    /** Only a statement that may be near the limit is measured. */
    void require(SqlStatement sql) throws Exceeded {
        if (mostBytes(sql) < bytes) {
            return;
        }
        // One byte names the command, and each value takes the place of a question mark.
        long size = 1L + sql.text().getBytes(UTF_8).length;
        for (Object value : sql.values()) {
            size += literalBytes(value) - 1;
        }
        if (size >= bytes) {
            throw new Exceeded("Its statement takes " + size + " bytes, and the database's max_allowed_packet is "
                    + bytes + ". Raise that and restart the flow, or make the record smaller with a stage.");
        }
    }

    private static long literalBytes(@Nullable Object value) {
        if (value instanceof String text) {
            return "''".length() + escapedBytes(text.getBytes(UTF_8));
        }
        if (value instanceof byte[] raw) {
            return "_binary ''".length() + escapedBytes(raw);
        }
        return (value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value)).length();
    }

    private static long escapedBytes(byte[] raw) {
        long size = raw.length;
        for (byte b : raw) {
            if (b == 0 || b == '\'' || b == '"' || b == '\\') {
                size++;
            }
        }
        return size;
    }
}
