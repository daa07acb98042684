package io.headrace.bench;

import io.headrace.engine.io.Documents;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;

/** A benchmark's results, as JSON or a table. Latencies were measured at {@code offeredRate} records a second. */
record BenchReport(WireProtocol wire, Workload work, long offeredRate, Map<String, SubjectTally> tallies) {
    static final String FLOW = "flow";

    private static final String[][] ROWS = {
        {"recordsPerSecond", "records/s, median round"},
        {"slowestRound", "  slowest round"},
        {"fastestRound", "  fastest round"},
        {"p50Micros", "latency p50, us"},
        {"p90Micros", "  p90"},
        {"p99Micros", "  p99"},
        {"p999Micros", "  p99.9"},
        {"maxMicros", "  max"},
        {"allocatedBytesPerRecord", "heap bytes per record"},
        {"acknowledged", "acknowledged"},
        {"lost", "  lost"},
        {"unexpected", "  repeated or changed"}
    };

    boolean isSound() {
        return tallies.values().stream().allMatch(SubjectTally::isSound);
    }

    String json() {
        Map<String, Object> document = Documents.object(
                "protocol",
                protocol(),
                "connections",
                work.connections(),
                "batch",
                work.batch(),
                "recordBytes",
                work.recordBytes(),
                "offeredRate",
                offeredRate);
        tallies.forEach((name, tally) -> document.put(name, tally.document()));
        ratio("headrace", "redis").ifPresent(ratio -> document.put("ratio", ratio));
        ratio(FLOW, "headrace").ifPresent(ratio -> document.put("flowRatio", ratio));
        return Documents.write(document) + "\n";
    }

    String table() {
        StringBuilder table = new StringBuilder(String.format(
                Locale.ROOT,
                "%s: %d-byte records, %d per request, %d connections. Latency is open-loop at %,d records/s.%n%-26s",
                protocol(),
                work.recordBytes(),
                work.batch(),
                work.connections(),
                offeredRate,
                ""));
        tallies.keySet().forEach(name -> table.append("%14s".formatted(name)));
        for (String[] row : ROWS) {
            table.append("\n%-26s".formatted(row[1]));
            for (SubjectTally tally : tallies.values()) {
                Object value = tally.document().getOrDefault(row[0], "-");
                table.append(
                        value instanceof Long whole
                                ? String.format(Locale.ROOT, "%,14d", whole)
                                : "%14s".formatted(value));
            }
        }
        ratio(FLOW, "headrace")
                .ifPresent(ratio -> table.append("\n%-26s%14s".formatted("flow over ingest", ratio + "x")));
        ratio("headrace", "redis")
                .ifPresent(ratio -> table.append("\n%-26s%14s".formatted("throughput ratio", ratio + "x")));
        return table + "\n";
    }

    private String protocol() {
        return wire.name().toLowerCase(Locale.ROOT);
    }

    /** One column's throughput over another's, if there are both. */
    private OptionalDouble ratio(String over, String under) {
        SubjectTally a = tallies.get(over);
        SubjectTally b = tallies.get(under);
        return a == null || b == null
                ? OptionalDouble.empty()
                : OptionalDouble.of(Math.round(100 * a.medianRate() / b.medianRate()) / 100.0);
    }
}
