package io.headrace.plugins.stages.aggregate;

import io.headrace.kit.expression.Expression;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** One field of the result, other than the count. {@code percent} is for a percentile. */
record Measure(
        String name,
        MeasureKind kind,
        Expression of,
        @Nullable BigDecimal percent) {
    enum MeasureKind {
        SUM,
        MIN,
        MAX,
        MEAN,
        DISTINCT,
        PERCENTILE
    }

    /** Whether it needs each different value, which the state holds under a key of its own, rather than one running number. */
    boolean keepsValues() {
        return kind == MeasureKind.DISTINCT || kind == MeasureKind.PERCENTILE;
    }

    /** Joins two running numbers. */
    BigDecimal join(BigDecimal one, BigDecimal other) {
        return kind == MeasureKind.MIN ? one.min(other) : kind == MeasureKind.MAX ? one.max(other) : one.add(other);
    }
}
