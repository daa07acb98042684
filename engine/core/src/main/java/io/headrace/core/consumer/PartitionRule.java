package io.headrace.core.consumer;

import io.headrace.core.config.StreamPattern;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How the streams that match a pattern are partitioned. */
public record PartitionRule(
        StreamPattern streams, int count, @Nullable PartitionKey key) {
    /** Each partition costs every fetch and every commit a little, and one node gains nothing from more. */
    public static final int MAX_COUNT = 1000;

    static PartitionRule from(StoredDocument stored) {
        return new PartitionRule(
                StreamPattern.parse(stored.text("streams")),
                (int) stored.whole("count"),
                stored.has("key") ? PartitionKey.parse(stored.text("key")) : null);
    }

    Map<String, Object> document() {
        Map<String, Object> document = Documents.object("streams", streams.toString(), "count", count);
        Optional.ofNullable(key).ifPresent(given -> document.put("key", given.toString()));
        return document;
    }
}
