package io.headrace.compare;

import static io.headrace.compare.Contenders.HEADRACE;
import static io.headrace.compare.Contenders.HEADRACE_BULK;
import static io.headrace.compare.Contenders.HEADRACE_OS;
import static io.headrace.compare.Contenders.HEADRACE_TCP;
import static io.headrace.compare.Contenders.KAFKA;
import static io.headrace.compare.Contenders.KAFKA_DEFAULT;
import static io.headrace.compare.Contenders.REDIS;
import static io.headrace.compare.Contenders.REDIS_DEFAULT;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;

/** Results as SVG charts. */
record Charts(Results results) {
    private static final String GRID = "#d8dee4";
    private static final Map<String, String> COLOURS = Map.of(
            HEADRACE,
            "#0b5cad",
            HEADRACE_TCP,
            "#3d9fd6",
            HEADRACE_BULK,
            "#3d9fd6",
            HEADRACE_OS,
            "#b5d3ee",
            REDIS,
            "#c8372d",
            REDIS_DEFAULT,
            "#efc0bc",
            KAFKA,
            "#b07a00",
            KAFKA_DEFAULT,
            "#ead9a8");
    private static final List<Double> PERCENTILES = List.of(50.0, 75.0, 90.0, 95.0, 99.0, 99.5, 99.9, 99.99);

    /** Each chart that has figures, by its file's name. */
    Map<String, String> all() {
        Map<String, String> charts = new LinkedHashMap<>();
        charts.put("throughput.svg", throughput());
        if (!results.latencies.isEmpty()) {
            charts.put("percentiles.svg", percentiles());
        }
        if (!results.underLoad.isEmpty()) {
            charts.put("load.svg", load());
        }
        return charts;
    }

    private String throughput() {
        Svg svg = new Svg();
        int left = 190;
        int y = 0;
        for (Measure measure : results.samples.keySet()) {
            if (!measure.unit.equals(Measure.BATCHES.unit)) {
                continue;
            }
            Map<String, Results.Sample> samples = requireNonNull(results.samples.get(measure));
            y += 28;
            svg.heading(y, measure.title + ": records a second, median and range");
            double scale = (Svg.WIDTH - left - 90)
                    / samples.values().stream()
                            .mapToDouble(Results.Sample::most)
                            .max()
                            .orElseThrow();
            for (Map.Entry<String, Results.Sample> each : samples.entrySet()) {
                Results.Sample sample = each.getValue();
                y += 20;
                svg.text(left - 8, y, "end", Svg.INK, each.getKey());
                svg.bar(left, y - 12, sample.median() * scale, 16, colour(each.getKey()));
                svg.line(left + sample.least() * scale, y - 4, left + sample.most() * scale, y - 4, Svg.INK, 1);
                svg.text(left + sample.most() * scale + 6, y, "start", Svg.INK, ResultTables.number(sample.median()));
            }
            y += 8;
        }
        return svg.finish(y + 8);
    }

    private String percentiles() {
        DoubleUnaryOperator nines = percent -> -Math.log10(1 - percent / 100);
        Map<Double, String> ticks = new TreeMap<>();
        PERCENTILES.forEach(percent -> ticks.put(
                nines.applyAsDouble(percent),
                "p" + BigDecimal.valueOf(percent).stripTrailingZeros().toPlainString()));
        Map<String, Map<Double, Double>> series = new LinkedHashMap<>();
        results.latencies.forEach((name, micros) ->
                PERCENTILES.forEach(percent -> series.computeIfAbsent(name, unused -> new TreeMap<>())
                        .put(nines.applyAsDouble(percent), (double) micros.getValueAtPercentile(percent))));
        return lines("Latency of single records at half of Redis's peak, all rounds", "percentile", ticks, series);
    }

    private String load() {
        Map<Double, String> ticks = new TreeMap<>();
        Map<String, Map<Double, Double>> series = new LinkedHashMap<>();
        results.underLoad.forEach((name, points) -> points.forEach((rate, micros) -> {
            ticks.put((double) rate, Math.round(rate / 1000.0) + "k");
            series.computeIfAbsent(name, unused -> new TreeMap<>()).put((double) rate, micros);
        }));
        return lines(
                "p99 latency of single records against offered load",
                "records a second; a line ends at its contender's peak",
                ticks,
                series);
    }

    /** Microseconds on a logarithmic axis. */
    private static String lines(
            String title, String axis, Map<Double, String> ticks, Map<String, Map<Double, Double>> series) {
        DoubleSummaryStatistics decades = series.values().stream()
                .flatMap(points -> points.values().stream())
                .mapToDouble(micros -> Math.log10(Math.max(1, micros)))
                .summaryStatistics();
        int low = (int) decades.getMin();
        int high = (int) decades.getMax() + 1;
        double widest = Collections.max(ticks.keySet());
        int left = 70;
        int right = Svg.WIDTH - 140;
        int bottom = 300;
        DoubleUnaryOperator across = x -> left + x / widest * (right - left);
        DoubleUnaryOperator up =
                micros -> bottom - (Math.log10(Math.max(1, micros)) - low) / (high - low) * (bottom - 50);

        Svg svg = new Svg();
        svg.heading(26, title);
        for (int decade = low; decade <= high; decade++) {
            double y = up.applyAsDouble(Math.pow(10, decade));
            svg.line(left, y, right, y, GRID, 1);
            svg.text(left - 6, y + 4, "end", Svg.INK, ResultTables.number(Math.pow(10, decade - 3)) + " ms");
        }
        ticks.forEach((x, label) -> svg.text(across.applyAsDouble(x), bottom + 18, "middle", Svg.INK, label));
        svg.text((left + right) / 2.0, bottom + 38, "middle", Svg.INK, axis);
        int legend = 60;
        for (Map.Entry<String, Map<Double, Double>> each : series.entrySet()) {
            String colour = colour(each.getKey());
            double[] xs = each.getValue().keySet().stream()
                    .mapToDouble(x -> x)
                    .map(across)
                    .toArray();
            double[] ys = each.getValue().values().stream()
                    .mapToDouble(y -> y)
                    .map(up)
                    .toArray();
            for (int i = 0; i < xs.length; i++) {
                svg.line(xs[Math.max(0, i - 1)], ys[Math.max(0, i - 1)], xs[i], ys[i], colour, 2);
                svg.dot(xs[i], ys[i], colour);
            }
            svg.dot(right + 24, legend - 4, colour);
            svg.text(right + 34, legend, "start", colour, each.getKey());
            legend += 20;
        }
        return svg.finish(bottom + 50);
    }

    private static String colour(String contender) {
        return COLOURS.getOrDefault(contender, "#afb8c1");
    }
}
