package io.headrace.core.source;

import io.headrace.core.metrics.Metrics;
import io.headrace.engine.format.Item;

/** Counts the messages that hold no record, and so are not stored. */
public final class Markers {
    private Markers() {}

    public static void count(Item marker, Metrics metrics, String source) {
        metrics.counter(
                        "headrace_source_markers_total",
                        "Tombstones, heartbeats and transaction marks, which are not stored.",
                        "source",
                        source,
                        "kind",
                        marker.notice)
                .increment();
    }
}
