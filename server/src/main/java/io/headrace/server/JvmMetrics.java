package io.headrace.server;

import com.sun.management.ThreadMXBean;
import io.headrace.core.metrics.Metrics;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;

/** The JVM's memory figures. The management beans load at the first scrape, not at start. */
final class JvmMetrics {
    private Map<Long, Long> allocatedByThread = new HashMap<>();
    private long allocated;

    private JvmMetrics() {}

    static void register(Metrics metrics) {
        Runtime runtime = Runtime.getRuntime();
        metrics.gauge(
                "headrace_jvm_heap_used_bytes", "Heap in use.", () -> runtime.totalMemory() - runtime.freeMemory());
        metrics.gauge("headrace_jvm_heap_max_bytes", "Most heap that may be used.", runtime::maxMemory);
        metrics.total(
                "headrace_jvm_allocated_bytes_total",
                "Heap allocated by all threads.",
                new JvmMetrics()::allocatedBytes);
    }

    /** Adds up each thread's growth, so that the total does not fall when a thread ends. */
    private synchronized long allocatedBytes() {
        if (ManagementFactory.getThreadMXBean() instanceof ThreadMXBean threads) {
            Map<Long, Long> now = new HashMap<>();
            for (long id : threads.getAllThreadIds()) {
                long bytes = threads.getThreadAllocatedBytes(id);
                allocated += Math.max(0, bytes - allocatedByThread.getOrDefault(id, 0L));
                now.put(id, bytes);
            }
            allocatedByThread = now;
        }
        return allocated;
    }
}
