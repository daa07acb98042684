package io.headrace.plugins.iceberg;

import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Expires a table's snapshots as its properties say. A snapshot's age counts from when the next one replaced it, so a query that
 * began on an old snapshot of a quiet table keeps its files for the whole time.
 */
final class SnapshotExpiry {
    /** Snapshots are expired together, once they are this part of their age overdue. */
    private static final int SLACK = 4;

    private static final long LEAST_PAUSE_MILLIS = 1000;

    private final Table table;
    private long lastRunMillis;

    SnapshotExpiry(Table table) {
        this.table = table;
    }

    /** When {@link #run} has work to do, or {@link Long#MAX_VALUE}. */
    long dueMillis() {
        long[] times = times().limit(2).toArray();
        boolean isAllowed = PropertyUtil.propertyAsBoolean(
                table.properties(), TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
        return times.length < 2 || !isAllowed
                ? Long.MAX_VALUE
                : Math.max(times[1] + ageMillis(), lastRunMillis) + Math.max(ageMillis() / SLACK, LEAST_PAUSE_MILLIS);
    }

    void run(long nowMillis) {
        lastRunMillis = nowMillis;
        times().filter(time -> time <= nowMillis - ageMillis())
                .max()
                .ifPresent(kept -> table.expireSnapshots().expireOlderThan(kept).commit());
    }

    private LongStream times() {
        return StreamSupport.stream(table.snapshots().spliterator(), false)
                .mapToLong(Snapshot::timestampMillis)
                .sorted();
    }

    /** The bound keeps the sums from overflowing when the property stands for never. */
    private long ageMillis() {
        return Math.min(
                Long.MAX_VALUE / SLACK,
                PropertyUtil.propertyAsLong(
                        table.properties(),
                        TableProperties.MAX_SNAPSHOT_AGE_MS,
                        TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT));
    }
}
