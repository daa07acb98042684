package io.headrace.plugins.jdbc.mysql;

import io.headrace.engine.value.TextBuffer;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** The binary log's dates and times, as the text that MySQL shows them in. Zero dates and long or negative times are kept. */
final class Temporal {
    private Temporal() {}

    static String date(ByteBuffer in) {
        long packed = BinlogBytes.little(in, 3);
        return date(packed >> 9, (packed >> 5) & 15, packed & 31).toString();
    }

    static String time(ByteBuffer in, int places) {
        int extra = (places + 1) / 2;
        long signed = BinlogBytes.big(in, 3 + extra) - (0x80_0000L << (Byte.SIZE * extra));
        long whole = Math.abs(signed) >> (Byte.SIZE * extra);
        TextBuffer out = new TextBuffer().append(signed < 0 ? "-" : "");
        return time(
                whole >> 12,
                (whole >> 6) & 63,
                whole & 63,
                Math.abs(signed) - (whole << (Byte.SIZE * extra)),
                places,
                out);
    }

    static String dateTime(ByteBuffer in, int places) {
        long packed = BinlogBytes.big(in, 5) - 0x80_0000_0000L;
        long months = packed >> 22;
        TextBuffer out = date(months / 13, months % 13, (packed >> 17) & 31).append(' ');
        return time(
                (packed >> 12) & 31,
                (packed >> 6) & 63,
                packed & 63,
                BinlogBytes.big(in, (places + 1) / 2),
                places,
                out);
    }

    static String timestamp(ByteBuffer in, int places) {
        long seconds = BinlogBytes.big(in, 4);
        long fraction = BinlogBytes.big(in, (places + 1) / 2);
        LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        TextBuffer out = seconds == 0 && fraction == 0
                ? date(0, 0, 0)
                : date(time.getYear(), time.getMonthValue(), time.getDayOfMonth());
        return time(time.getHour(), time.getMinute(), time.getSecond(), fraction, places, out.append(' '));
    }

    private static TextBuffer date(long year, long month, long day) {
        return new TextBuffer()
                .appendWhole(year, 4)
                .append('-')
                .appendWhole(month, 2)
                .append('-')
                .appendWhole(day, 2);
    }

    /** The fraction has an even number of digits. */
    private static String time(long hours, long minutes, long seconds, long fraction, int places, TextBuffer out) {
        out.appendWhole(hours, 2)
                .append(':')
                .appendWhole(minutes, 2)
                .append(':')
                .appendWhole(seconds, 2);
        return (places == 0 ? out : out.append('.').appendWhole(places % 2 == 0 ? fraction : fraction / 10, places))
                .toString();
    }
}
