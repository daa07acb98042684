package io.headrace.core.source;

import io.headrace.core.metrics.Metrics;
import io.headrace.engine.ErrorCode;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts what one source refuses, by code. Each series starts at 0, so that Prometheus sees its first rise. Safe for any thread. */
public final class Refusals {
    /** The codes of commands, of the admin listener and of the journal's files. */
    private static final Set<ErrorCode> NOT_A_SOURCES = EnumSet.of(
            ErrorCode.EXPRESSION_INVALID,
            ErrorCode.CONFIG_REFUSED,
            ErrorCode.FLOW_UNKNOWN,
            ErrorCode.FLOW_CONFLICT,
            ErrorCode.GROUP_UNKNOWN,
            ErrorCode.GROUP_CONFLICT,
            ErrorCode.RANGE_REMOVED,
            ErrorCode.JOURNAL_DAMAGED,
            ErrorCode.JOURNAL_LOCKED,
            ErrorCode.JOURNAL_MISSING,
            ErrorCode.FORMAT_TOO_NEW,
            ErrorCode.BACKUP_REFUSED);

    private final Map<ErrorCode, LongAdder> counters = new ConcurrentHashMap<>();
    private final Metrics metrics;
    private final String source;

    public Refusals(Metrics metrics, String source) {
        this.metrics = metrics;
        this.source = source;
        EnumSet.complementOf(EnumSet.copyOf(NOT_A_SOURCES)).forEach(code -> counters.put(code, register(code)));
    }

    public void count(ErrorCode code) {
        counters.computeIfAbsent(code, this::register).increment();
    }

    private LongAdder register(ErrorCode code) {
        return metrics.counter(
                "headrace_source_refusals_total",
                "Requests, lines and connections refused.",
                "source",
                source,
                "code",
                code.name());
    }
}
