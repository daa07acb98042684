package io.headrace.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.headrace.core.metrics.Metrics;
import io.headrace.engine.ErrorCode;
import java.net.InetSocketAddress;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the datagrams that reached one source's UDP socket and were not stored. One event loop counts, and any thread may read. */
public final class DatagramDrops {
    /** Why Headrace dropped a datagram that it had read. */
    public enum Reason {
        OVERLOADED("overloaded", "they arrive faster than the journal takes them, or limits.inFlightBytes is used up"),
        JOURNAL_FULL("journalFull", "the journal is full. Free some disk space"),
        OVERSIZED("oversized", "they are over limits.requestBytes. Raise the limit"),
        FAILED("failed", "they could not be stored. The metric headrace_source_refusals_total has the error code");

        private final String label;
        private final String causeAndFix;

        Reason(String label, String causeAndFix) {
            this.label = label;
            this.causeAndFix = causeAndFix;
        }

        public static Reason of(ErrorCode refusal) {
            return switch (refusal) {
                case OVERLOADED -> OVERLOADED;
                case NO_SPACE -> JOURNAL_FULL;
                default -> FAILED;
            };
        }
    }

    private static final String METRIC = "headrace_source_dropped_datagrams_total";
    private static final String HELP = "UDP datagrams that reached the socket and were not stored.";
    private static final String KERNEL_LABEL = "receiveBuffer";

    /** Drops come in floods, so the log gets one line this often. */
    private static final long LOG_INTERVAL_NANOS = MINUTES.toNanos(1);

    private static final Logger LOG = LoggerFactory.getLogger(DatagramDrops.class);

    private final Map<Reason, LongAdder> counters = new EnumMap<>(Reason.class);
    private final Map<String, Supplier<Number>> byLabel = new LinkedHashMap<>();
    private final String source;
    private long loggedNanos = System.nanoTime() - LOG_INTERVAL_NANOS;

    DatagramDrops(String source, InetSocketAddress socket, Metrics metrics) {
        this.source = source;
        if (KernelDrops.areKnown()) {
            byLabel.put(KERNEL_LABEL, new KernelDrops(socket)::total);
        }
        for (Reason reason : Reason.values()) {
            LongAdder counter = new LongAdder();
            counters.put(reason, counter);
            byLabel.put(reason.label, counter::sum);
        }
        byLabel.forEach((label, total) -> metrics.total(METRIC, HELP, total, "source", source, "reason", label));
    }

    public void count(Reason reason, int datagrams) {
        requireNonNull(counters.get(reason)).add(datagrams);
        if (datagrams > 0 && System.nanoTime() - loggedNanos >= LOG_INTERVAL_NANOS) {
            loggedNanos = System.nanoTime();
            LOG.warn(
                    "Source '{}' is dropping UDP datagrams, because {}. More within a minute are only counted.",
                    source,
                    reason.causeAndFix);
        }
    }

    /** The totals since the start, by reason. */
    Map<String, Number> totals() {
        Map<String, Number> totals = new LinkedHashMap<>();
        byLabel.forEach((label, total) -> totals.put(label, total.get()));
        return totals;
    }
}
