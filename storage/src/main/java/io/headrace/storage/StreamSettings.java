package io.headrace.storage;

import io.headrace.core.consumer.PartitionKey;
import io.headrace.core.consumer.PartitionRule;
import io.headrace.engine.config.Setting;
import org.jspecify.annotations.Nullable;

/** One entry of the config's {@code streams}. */
public record StreamSettings(
        @Setting(
                doc =
                        "How much is kept of each stream that matches. Its age replaces the journal's, and the journal's bytes still cap the whole.")
        JournalSettings.Retain retain,

        @Setting(
                doc =
                        "How many partitions Kafka clients see. A change affects only later records. Left out, it is 1, or what the topic was created with.",
                optional = true,
                min = "1",
                max = "" + PartitionRule.MAX_COUNT)
        @Nullable
        Integer partitions,

        @Setting(
                doc =
                        "With partitions: an expression that chooses the partition of each record that no Kafka client produced. It is also that record's key.",
                optional = true)
        @Nullable
        PartitionKey partitionKey) {
    public StreamSettings {
        if (partitionKey != null && partitions == null) {
            throw new IllegalArgumentException("partitionKey needs the number of partitions. Add partitions.");
        }
    }

    /** Whether the entry sets only partitions, and so leaves retention to a less specific one. */
    public boolean isOnlyOfPartitions() {
        return partitions != null && !retain.isOn();
    }
}
