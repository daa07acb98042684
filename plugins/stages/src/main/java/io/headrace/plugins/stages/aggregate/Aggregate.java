package io.headrace.plugins.stages.aggregate;

import io.headrace.engine.Names;
import io.headrace.engine.config.Setting;
import io.headrace.engine.config.Written;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.record.Route;
import io.headrace.kit.expression.Expression;
import io.headrace.plugins.stages.BuiltIn;
import io.headrace.plugins.stages.KeyText;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Emits one record for each window of time and each group. */
public final class Aggregate extends BuiltIn<Aggregate.Config> {
    static final String START = "windowStart";
    static final String END = "windowEnd";

    /** A record is added to each of its sliding windows, so this bounds the work for one record. */
    private static final int MOST_OVERLAP = 1000;

    /** A measure's number takes one byte of a key. */
    private static final int MOST_FIELDS = 100;

    /** A percentage, such as 99.9. */
    public record Percent(BigDecimal number) implements Written {
        public static Percent parse(String text) {
            if (!text.matches("100|\\d{1,2}(\\.\\d{1,9})?")) {
                throw new IllegalArgumentException(
                        Names.quote(text) + " is not a percentage. Write a number from 0 to 100, such as 99.9.");
            }
            return new Percent(new BigDecimal(text));
        }

        @Override
        public String toString() {
            return number.toPlainString();
        }
    }

    /** One entry of {@code percentiles}. */
    public record Percentile(
            @Setting(doc = "The number to rank.") Expression of,

            @Setting(doc = "The share of the numbers that are at or below the result. 50 gives the median.")
            Percent percent) {}

    /** The config of an {@code aggregate} stage. */
    public record Config(
            @Setting(
                    doc = "The length of each window. Windows are counted from 1970 in UTC.",
                    optional = true,
                    min = "1ms",
                    max = "36500d")
            @Nullable
            Duration window,

            @Setting(
                    doc = "The time from one window's start to the next. Left out, windows do not overlap.",
                    optional = true,
                    min = "1ms")
            @Nullable
            Duration slide,

            @Setting(
                    doc = "In place of window: a group's window ends once it has had no record for this long.",
                    optional = true,
                    min = "1ms",
                    max = "36500d")
            @Nullable
            Duration session,

            @Setting(
                    doc =
                            "The record's time: a date and time, ISO 8601 text or milliseconds since 1970. Left out, it is the receive time.",
                    optional = true)
            @Nullable
            Expression time,

            @Setting(
                    doc =
                            "With time: a window stays open until a record comes whose time is this far past the window's end.",
                    fallback = "10s",
                    max = "36500d")
            Duration lateness,

            @Setting(
                    doc = "The lane for records whose window has closed. Left out, they become error records.",
                    optional = true)
            @Nullable
            String late,

            @Setting(doc = "What to group by, under the name of the result's field.")
            Map<String, Expression> by,

            @Setting(doc = "The name of the field for the number of records.", optional = true) @Nullable
            String count,

            @Setting(doc = "Numbers to add up exactly, by the name of the result's field.")
            Map<String, Expression> sum,

            @Setting(doc = "Numbers of which to keep the lowest.")
            Map<String, Expression> min,

            @Setting(doc = "Numbers of which to keep the highest.")
            Map<String, Expression> max,

            @Setting(doc = "Numbers of which to take the mean.")
            Map<String, Expression> mean,

            @Setting(doc = "Values of which to count the different ones, exactly.")
            Map<String, Expression> distinct,

            @Setting(doc = "Exact percentiles, by the name of the result's field.")
            Map<String, Percentile> percentiles) {
        public Config {
            if ((window == null) == (session == null)) {
                throw new IllegalArgumentException("give either window, as in window: 1m, or session.");
            }
            if (slide != null
                    && (window == null
                            || slide.compareTo(window) > 0
                            || slide.multipliedBy(MOST_OVERLAP).compareTo(window) < 0)) {
                throw new IllegalArgumentException(
                        "slide needs a window that is 1 to " + MOST_OVERLAP + " times as long. Change one of the two.");
            }
            Set<String> names = new HashSet<>(List.of(START, END));
            Stream.concat(
                            Stream.ofNullable(count),
                            Stream.of(by, sum, min, max, mean, distinct, percentiles)
                                    .flatMap(named -> named.keySet().stream()))
                    .forEach(name -> {
                        if (name.startsWith("/") || name.contains("${")) {
                            throw new IllegalArgumentException(Names.quote(name)
                                    + " should be the plain name of a field in the result, such as total.");
                        }
                        if (!names.add(name)) {
                            throw new IllegalArgumentException(
                                    "two fields of the result would be called " + Names.quote(name) + ". Rename one.");
                        }
                    });
            Stream.of(
                            Stream.ofNullable(time),
                            Stream.of(by, sum, min, max, mean, distinct).flatMap(named -> named.values().stream()),
                            percentiles.values().stream().map(Percentile::of))
                    .flatMap(expressions -> expressions)
                    .filter(expression ->
                            !expression.needsRecord() && expression.toString().startsWith("/"))
                    .findFirst()
                    .ifPresent(path -> {
                        throw new IllegalArgumentException(Names.quote(path.toString())
                                + " would be the same text for every record. To read that field, write \"${record:value('"
                                + path + "')}\".");
                    });
            if (names.size() > MOST_FIELDS) {
                throw new IllegalArgumentException(
                        "the result has at most " + MOST_FIELDS + " fields. Use two stages on two lanes.");
            }
        }

        List<Measure> measures() {
            List<Measure> measures = new ArrayList<>();
            sum.forEach((name, of) -> measures.add(new Measure(name, Measure.MeasureKind.SUM, of, null)));
            min.forEach((name, of) -> measures.add(new Measure(name, Measure.MeasureKind.MIN, of, null)));
            max.forEach((name, of) -> measures.add(new Measure(name, Measure.MeasureKind.MAX, of, null)));
            mean.forEach((name, of) -> measures.add(new Measure(name, Measure.MeasureKind.MEAN, of, null)));
            distinct.forEach((name, of) -> measures.add(new Measure(name, Measure.MeasureKind.DISTINCT, of, null)));
            percentiles.forEach((name, each) -> measures.add(new Measure(
                    name,
                    Measure.MeasureKind.PERCENTILE,
                    each.of(),
                    each.percent().number())));
            return measures;
        }
    }

    public Aggregate() {
        super(
                "aggregate",
                Config.class,
                "Emits one record for each window of time and each group, with counts, sums and other measures.");
    }

    @Override
    public Optional<StateSpec> state(Config config) {
        List<Measure> measures = config.measures();
        GroupKey group = new GroupKey(config.by());
        String shape = Stream.of(
                        config.window(),
                        config.slide(),
                        config.session(),
                        KeyText.shapeOf(Stream.ofNullable(config.time()).toList()),
                        KeyText.shapeOf(config.by().values()),
                        measures.stream().map(Measure::kind).toList(),
                        KeyText.shapeOf(measures.stream().map(Measure::of).toList()))
                .map(String::valueOf)
                .collect(Collectors.joining(" "));
        return Optional.of(new StateSpec(shape, List.of(), true, (key, value, sought) -> group.isSought(key, sought)));
    }

    @Override
    public Lanes lanes(Config config) {
        return new Lanes(List.of(), Stream.ofNullable(config.late()).toList());
    }

    @Override
    public Stage create(Config config, Route route) {
        return new AggregateStage(config, route);
    }
}
