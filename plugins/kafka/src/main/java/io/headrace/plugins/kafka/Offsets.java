package io.headrace.plugins.kafka;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A source's next offset in each partition, and the id of each topic, which tells one that was deleted and made again. */
final class Offsets {
    private static final String POSITION = "offsets";

    final Map<TopicPartition, Long> next = new LinkedHashMap<>();
    final Map<String, String> topicIds = new HashMap<>();

    private final Inlet inlet;
    private @Nullable Map<TopicPartition, Long> stored;

    Offsets(Inlet inlet) {
        this.inlet = inlet;
        StoredDocument document = inlet.position(POSITION);
        if (document != null) {
            for (StoredDocument each : document.objects("partitions")) {
                next.put(new TopicPartition(each.text("topic"), (int) each.whole("partition")), each.whole("next"));
                topicIds.put(each.text("topic"), each.text("topicId"));
            }
            stored = Map.copyOf(next);
        }
    }

    boolean isFirstStart() {
        return stored == null;
    }

    /** Stores the offsets with the records that have been added, if any offset has moved. */
    void commit() throws IOException {
        if (!next.equals(stored)) {
            store();
        }
    }

    void store() throws IOException {
        List<Object> partitions = new ArrayList<>();
        next.forEach((partition, offset) -> {
            String topic = partition.topic();
            String id = requireNonNull(topicIds.get(topic));
            partitions.add(Documents.object(
                    "topic", topic, "topicId", id, "partition", partition.partition(), "next", offset));
        });
        inlet.commit(POSITION, Documents.object("partitions", partitions));
        stored = Map.copyOf(next);
    }
}
