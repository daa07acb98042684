package io.headrace.core.metrics;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The server's counters and gauges, in the order they were registered. Safe for any thread. */
public final class Metrics {
    private record Family(String type, String help, Map<String, Supplier<Number>> series) {}

    private final Map<String, Family> families = new LinkedHashMap<>();
    private final Map<String, LongAdder> counters = new HashMap<>();

    /**
     * Finds or makes a counter. Hot paths keep what this returns.
     *
     * @param labels names and values by turns
     */
    public synchronized LongAdder counter(String name, String help, String... labels) {
        String series = series(name, labels);
        LongAdder counter = counters.computeIfAbsent(series, unused -> new LongAdder());
        family(name, "counter", help).series().put(series, counter::sum);
        return counter;
    }

    /** Like {@link #counter}, for a time that is added in nanoseconds and shown in seconds. */
    public synchronized LongAdder nanos(String name, String help, String... labels) {
        LongAdder counter = counter(name, help, labels);
        total(name, help, () -> counter.sum() / 1e9, labels);
        return counter;
    }

    /** A counter's value, or 0 if there is none with just these labels. */
    public synchronized long count(String name, String... labels) {
        LongAdder counter = counters.get(series(name, labels));
        return counter == null ? 0 : counter.sum();
    }

    /** The sum of a metric's series that have this label. */
    public synchronized long sum(String name, String label, String value) {
        Family family = families.get(name);
        String wanted = label(label, value);
        return family == null
                ? 0
                : family.series().entrySet().stream()
                        .filter(series -> series.getKey().contains(wanted))
                        .mapToLong(series -> series.getValue().get().longValue())
                        .sum();
    }

    /** Registers a total that is kept elsewhere. */
    public synchronized void total(String name, String help, Supplier<Number> value, String... labels) {
        family(name, "counter", help).series().put(series(name, labels), value);
    }

    public synchronized void gauge(String name, String help, Supplier<Number> value, String... labels) {
        family(name, "gauge", help).series().put(series(name, labels), value);
    }

    /** Drops the series of a flow, source or group that is gone. */
    public synchronized void forget(String label, String value) {
        Predicate<String> isOwn = series -> series.contains(label(label, value));
        families.values().forEach(family -> family.series().keySet().removeIf(isOwn));
        counters.keySet().removeIf(isOwn);
    }

    /** Everything, in the Prometheus text format. */
    public synchronized String exposition() {
        StringBuilder text = new StringBuilder();
        families.forEach((name, family) -> {
            text.append("# HELP %s %s\n# TYPE %s %s\n".formatted(name, family.help(), name, family.type()));
            family.series()
                    .forEach((series, value) ->
                            text.append(series).append(' ').append(value.get()).append('\n'));
        });
        return text.toString();
    }

    private static String series(String name, String... labels) {
        StringJoiner series = new StringJoiner(",", name + "{", "}").setEmptyValue(name);
        for (int i = 0; i < labels.length; i += 2) {
            series.add(label(labels[i], labels[i + 1]));
        }
        return series.toString();
    }

    private static String label(String name, String value) {
        return name + "=\"" + value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + "\"";
    }

    private Family family(String name, String type, String help) {
        return families.computeIfAbsent(name, unused -> new Family(type, help, new TreeMap<>()));
    }
}
