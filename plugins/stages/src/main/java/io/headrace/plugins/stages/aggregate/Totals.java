package io.headrace.plugins.stages.aggregate;

import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/**
 * What a window has counted so far, or what one record adds to it. For one thread.
 *
 * <p>It is stored as the count of records and then, for each measure, its count of values and its running number. That number is a
 * scale, a length and that many bytes of two's complement.
 */
final class Totals {
    long records;

    /** How many values each measure has had, which leaves out nulls. */
    final long[] counts;

    final BigDecimal[] numbers;
    private final List<Measure> measures;

    Totals(List<Measure> measures) {
        this.measures = measures;
        this.counts = new long[measures.size()];
        this.numbers = new BigDecimal[measures.size()];
        Arrays.fill(numbers, BigDecimal.ZERO);
    }

    void add(Totals other) {
        records += other.records;
        for (int i = 0; i < counts.length; i++) {
            if (other.counts[i] > 0 && !measures.get(i).keepsValues()) {
                numbers[i] = counts[i] == 0 ? other.numbers[i] : measures.get(i).join(numbers[i], other.numbers[i]);
            }
            counts[i] += other.counts[i];
        }
    }

    /** No bytes stand for a window that has had nothing. */
    Totals read(TextBuffer stored) {
        boolean isNew = stored.length() == 0;
        records = isNew ? 0 : OrderedBytes.getLong(stored, 0);
        for (int i = 0, at = Long.BYTES; i < counts.length; i++) {
            counts[i] = isNew ? 0 : OrderedBytes.getLong(stored, at);
            numbers[i] = BigDecimal.ZERO;
            if (!isNew) {
                long scaleAndLength = OrderedBytes.getLong(stored, at + Long.BYTES);
                int scale = (int) (scaleAndLength >> Integer.SIZE);
                int length = (int) scaleAndLength;
                at += 2 * Long.BYTES;
                numbers[i] = length == 0
                        ? BigDecimal.valueOf(OrderedBytes.getLong(stored, at), scale)
                        : new BigDecimal(new BigInteger(stored.array(), at, length), scale);
                at += length == 0 ? Long.BYTES : length;
            }
        }
        return this;
    }

    /** A number that fits a long has the length 0 and takes eight bytes, so that the value keeps its size as the number grows. */
    TextBuffer write(TextBuffer stored) {
        OrderedBytes.appendLong(stored.clear(), records);
        for (int i = 0; i < counts.length; i++) {
            BigInteger digits = numbers[i].unscaledValue();
            long scale = (long) numbers[i].scale() << Integer.SIZE;
            OrderedBytes.appendLong(stored, counts[i]);
            if (digits.bitLength() < Long.SIZE) {
                OrderedBytes.appendLong(OrderedBytes.appendLong(stored, scale), digits.longValue());
            } else {
                byte[] bytes = digits.toByteArray();
                OrderedBytes.appendLong(stored, scale | bytes.length).append(bytes, 0, bytes.length);
            }
        }
        return stored;
    }
}
