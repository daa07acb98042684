package io.headrace.engine.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.time.Instant;
import java.time.LocalDate;

/** Writes the usual doubles and moments as the JDK does, several times faster. A binary format's reader spends most of its time here. */
final class Digits {
    private static final long SCALE = 10_000;
    private static final long SECONDS_PER_DAY = 86_400;

    private Digits() {}

    static void append(double number, TextBuffer out) {
        double size = Math.abs(number);
        long scaled = Math.round(size * SCALE);
        if (size < 1e-3 || size >= 1e7 || (double) scaled / SCALE != size) {
            out.append(NumberOutput.toString(number, true));
            return;
        }
        if (number < 0) {
            out.append('-');
        }
        out.appendWhole(scaled / SCALE, 0).append('.').appendWhole(scaled % SCALE, 4);
        while (out.array()[out.length() - 1] == '0' && out.array()[out.length() - 2] != '.') {
            out.truncate(out.length() - 1);
        }
    }

    static TextBuffer append(Instant moment, TextBuffer out) {
        if (moment.getEpochSecond() < 0 || moment.getEpochSecond() > 253_402_300_799L) {
            return out.append(moment.toString());
        }
        LocalDate date = LocalDate.ofEpochDay(moment.getEpochSecond() / SECONDS_PER_DAY);
        long second = moment.getEpochSecond() % SECONDS_PER_DAY;
        out.appendWhole(date.getYear(), 4)
                .append('-')
                .appendWhole(date.getMonthValue(), 2)
                .append('-')
                .appendWhole(date.getDayOfMonth(), 2);
        out.append('T')
                .appendWhole(second / 3600, 2)
                .append(':')
                .appendWhole(second / 60 % 60, 2)
                .append(':')
                .appendWhole(second % 60, 2);
        int fraction = moment.getNano();
        int digits = 9;
        for (; digits > 0 && fraction % 1000 == 0; digits -= 3) {
            fraction /= 1000;
        }
        return (digits == 0 ? out : out.append('.').appendWhole(fraction, digits)).append('Z');
    }
}
