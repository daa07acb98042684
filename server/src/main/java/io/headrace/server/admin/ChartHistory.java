package io.headrace.server.admin;

import io.headrace.engine.io.Documents;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** The last three hours of each node's rates, in about 6 MiB at most. A figure that stays at 0 has no series. Safe for any thread. */
final class ChartHistory {
    static final Duration STEP = Duration.ofSeconds(30);
    static final int POINTS = 360;
    static final int MOST_SERIES = 4096;

    private static final Map<String, ToLongFunction<Figures>> CHARTS =
            Map.of("records", Figures::records, "errors", Figures::errors, "nanos", Figures::nanos);

    private record SeriesName(String node, String chart) {}

    private static final class Rates {
        final float[] perSecond = new float[POINTS];
        long lastBusy;
    }

    private final Map<SeriesName, Rates> series = new HashMap<>();
    private final Set<String> leftOut = new HashSet<>();
    private final long[] endMillis = new long[POINTS];
    private Map<String, Figures> last;
    private long lastMillis;
    private long points;

    ChartHistory(long millis, Map<String, Figures> totals) {
        this.last = totals;
        this.lastMillis = millis;
    }

    synchronized void add(long millis, Map<String, Figures> totals) {
        int slot = (int) (points % POINTS);
        series.entrySet()
                .removeIf(each ->
                        !totals.containsKey(each.getKey().node()) || points - each.getValue().lastBusy >= POINTS);
        series.values().forEach(rates -> rates.perSecond[slot] = 0);
        leftOut.retainAll(totals.keySet());
        totals.forEach((node, now) -> CHARTS.forEach((chart, figure) -> {
            float rate = rate(node, figure, now, millis);
            SeriesName name = new SeriesName(node, chart);
            if (rate > 0 && (series.size() < MOST_SERIES || series.containsKey(name))) {
                Rates rates = series.computeIfAbsent(name, unused -> new Rates());
                rates.perSecond[slot] = rate;
                rates.lastBusy = points;
            } else if (rate > 0) {
                leftOut.add(node);
            }
        }));
        endMillis[slot] = millis;
        last = totals;
        lastMillis = millis;
        points++;
    }

    /** Each point is the mean rate up to its time. The last is of the step that is under way. */
    synchronized Map<String, Object> document(String node, long millis, Figures now) {
        long first = Math.max(0, points - POINTS);
        List<Long> times = new ArrayList<>();
        for (long point = first; point < points; point++) {
            times.add(endMillis[(int) (point % POINTS)]);
        }
        times.add(millis);
        Map<String, Object> document =
                Documents.object("times", times, "stepMillis", STEP.toMillis(), "isPartial", leftOut.contains(node));
        CHARTS.forEach((chart, figure) -> {
            Rates rates = series.get(new SeriesName(node, chart));
            List<Double> values = new ArrayList<>();
            for (long point = first; point < points; point++) {
                values.add(rates == null ? 0.0 : rates.perSecond[(int) (point % POINTS)]);
            }
            values.add((double) rate(node, figure, now, millis));
            document.put(chart, values);
        });
        return document;
    }

    private float rate(String node, ToLongFunction<Figures> figure, Figures now, long millis) {
        long growth = figure.applyAsLong(now) - figure.applyAsLong(last.getOrDefault(node, Figures.NONE));
        return Math.max(0, growth) * 1000f / Math.max(1000, millis - lastMillis);
    }
}
