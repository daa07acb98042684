package io.headrace.plugins.stages.aggregate;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.plugins.stages.KeyText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The open windows of the current group, each with its totals and values in the state. A window is named by an id, which is its
 * start or, for a session, the time of the record that opened it. For one thread.
 */
final class Windows {
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    private final KeyedState state;
    private final GroupKey group;
    private final List<Measure> measures;
    private final List<Evaluator> evaluators;
    private final List<FieldPath> paths;
    private final @Nullable FieldPath countPath;
    private final boolean keepsValues;

    /** What the current record adds, and its values as they end a key. */
    private final Totals sample;

    private final List<TextBuffer> sampleValues;
    private final Totals totals;
    private final Totals absorbed;
    private final TextBuffer key = new TextBuffer();
    private final TextBuffer valueKey = new TextBuffer();
    private final TextBuffer stored = new TextBuffer();
    private final Value result = new Value();

    Windows(Aggregate.Config config, GroupKey group, KeyedState state) {
        this.state = state;
        this.group = group;
        this.measures = config.measures();
        this.evaluators =
                measures.stream().map(measure -> measure.of().compile()).toList();
        this.paths = measures.stream()
                .map(measure -> FieldPath.ROOT.child(measure.name()))
                .toList();
        this.countPath = config.count() == null ? null : FieldPath.ROOT.child(config.count());
        this.keepsValues = measures.stream().anyMatch(Measure::keepsValues);
        this.sample = new Totals(measures);
        this.sampleValues = measures.stream().map(measure -> new TextBuffer()).toList();
        this.totals = new Totals(measures);
        this.absorbed = new Totals(measures);
    }

    /** Reads a record's values. It changes no state, so a record that fails here is not counted in part. */
    void sample(FlowRecord record) {
        sample.records = 1;
        for (int i = 0; i < measures.size(); i++) {
            Measure measure = measures.get(i);
            Value value = evaluators.get(i).evaluate(record);
            boolean isDistinct = measure.kind() == Measure.MeasureKind.DISTINCT;
            sample.counts[i] = (isDistinct ? value.isNull() : value.isEmptyText()) ? 0 : 1;
            if (sample.counts[i] == 0) {
                continue;
            }
            if (isDistinct) {
                KeyText.appendPart(value, 0, sampleValues.get(i).clear());
            } else {
                sample.numbers[i] = numberOf(value, measure);
                if (measure.keepsValues()) {
                    appendSorting(sample.numbers[i], sampleValues.get(i).clear());
                }
            }
        }
    }

    /** Adds the sampled record to a window, and returns whether that opens the window. */
    boolean add(long id) {
        boolean isNew = !state.get(key(id), stored);
        totals.read(stored).add(sample);
        state.put(key, totals.write(stored));
        for (int i = 0; keepsValues && i < measures.size(); i++) {
            if (measures.get(i).keepsValues() && sample.counts[i] > 0) {
                count(group.key(GroupKey.VALUE, id, valueKey).append((char) i).append(sampleValues.get(i)), 1);
            }
        }
        return isNew;
    }

    /** A window's key, which is also that of its timer. It is valid until the next call. */
    TextBuffer key(long id) {
        return group.key(GroupKey.WINDOW, id, key);
    }

    /** Moves everything from one window to another. */
    void merge(long id, long intoId) {
        state.get(key(id), stored);
        state.remove(key);
        absorbed.read(stored);
        state.get(key(intoId), stored);
        totals.read(stored).add(absorbed);
        state.put(key, totals.write(stored));
        if (keepsValues) {
            int prefixLength = group.key(GroupKey.VALUE, id, key).length();
            state.scan(key, (found, times) -> {
                state.remove(found);
                count(
                        group.key(GroupKey.VALUE, intoId, valueKey).append(found.array(), prefixLength, found.length()),
                        OrderedBytes.getLong(times, 0));
                return true;
            });
        }
    }

    /** Removes a window, and sets its results as fields. */
    void close(long id, Fields fields) {
        state.get(key(id), stored);
        state.remove(key);
        totals.read(stored);
        if (countPath != null) {
            fields.set(countPath, result.setWhole(totals.records));
        }
        for (int i = 0; i < measures.size(); i++) {
            fields.set(paths.get(i), resultOf(id, i));
        }
    }

    private Value resultOf(long id, int measure) {
        Measure.MeasureKind kind = measures.get(measure).kind();
        long count = totals.counts[measure];
        if (count == 0) {
            return kind == Measure.MeasureKind.DISTINCT ? result.setWhole(0) : result.setNull();
        }
        return switch (kind) {
            case SUM, MIN, MAX -> exactly(totals.numbers[measure]);
            case MEAN -> {
                BigDecimal mean = totals.numbers[measure].divide(BigDecimal.valueOf(count), MathContext.DECIMAL128);
                yield Double.isFinite(mean.doubleValue()) ? result.setFraction(mean.doubleValue()) : result.set(mean);
            }
            case DISTINCT -> {
                long[] different = {0};
                takeValues(id, measure, (value, times) -> different[0]++);
                yield result.setWhole(different[0]);
            }
            case PERCENTILE -> percentile(id, measure, count);
        };
    }

    /** The lowest value that at least the measure's share of the values are at or below. */
    private Value percentile(long id, int measure, long count) {
        BigDecimal share = requireNonNull(measures.get(measure).percent()).multiply(BigDecimal.valueOf(count));
        long[] left = {
            Math.max(1, share.divide(HUNDRED, 0, RoundingMode.CEILING).longValueExact())
        };
        result.setNull();
        takeValues(id, measure, (value, times) -> {
            if (left[0] > 0 && left[0] <= times) {
                exactly(new BigDecimal(new String(value.array(), Long.BYTES, value.length() - Long.BYTES, US_ASCII)));
            }
            left[0] -= times;
        });
        return result;
    }

    /** Removes a measure's values in their order, and shows each with how often it came. */
    private void takeValues(long id, int measure, ObjLongConsumer<TextBuffer> visitor) {
        int prefixLength =
                group.key(GroupKey.VALUE, id, valueKey).append((char) measure).length();
        state.scan(valueKey, (found, times) -> {
            state.remove(found);
            found.delete(0, prefixLength);
            visitor.accept(found, OrderedBytes.getLong(times, 0));
            return true;
        });
    }

    private void count(TextBuffer counted, long times) {
        long before = state.get(counted, stored) ? OrderedBytes.getLong(stored, 0) : 0;
        state.put(counted, OrderedBytes.appendLong(stored.clear(), before + times));
    }

    private Value exactly(BigDecimal number) {
        return number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE
                ? result.setWhole(number.longValue())
                : result.set(number);
    }

    private static BigDecimal numberOf(Value value, Measure measure) {
        try {
            return value.kind() == Value.Kind.WHOLE ? BigDecimal.valueOf(value.whole()) : value.decimal();
        } catch (RecordFault fault) {
            throw new RecordFault(
                    "NOT_A_NUMBER",
                    "For " + Names.quote(measure.name()) + ": " + fault.getMessage()
                            + " Convert the field first, or make it null.");
        }
    }

    /** The nearest double makes the numbers sort, and the digits after it keep the number exact. */
    private static void appendSorting(BigDecimal number, TextBuffer out) {
        long bits = Double.doubleToLongBits(number.doubleValue());
        OrderedBytes.appendLong(out, bits < 0 ? bits ^ Long.MAX_VALUE : bits).append(number.toPlainString());
    }
}
