package io.headrace.plugins.debezium.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.OffsetBackingStore;
import org.apache.kafka.connect.util.Callback;

/**
 * Tells the engine the offset to start from, which it gets as a property. A source has one partition, so that offset
 * answers for any key. The engine writes only offsets that the journal has already, and PostgreSQL's connector reads
 * them back to confirm them.
 */
public final class OffsetStore implements OffsetBackingStore {
    static final String PROPERTY = "headrace.offset";

    private volatile String offset = "";

    @Override
    public void configure(WorkerConfig config) {
        offset = config.originalsStrings().getOrDefault(PROPERTY, "");
    }

    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
        Map<ByteBuffer, ByteBuffer> found = new HashMap<>();
        keys.forEach(key -> found.put(key, offset.isEmpty() ? null : ByteBuffer.wrap(offset.getBytes(UTF_8))));
        return CompletableFuture.completedFuture(found);
    }

    @Override
    public Future<Void> set(Map<ByteBuffer, ByteBuffer> values, Callback<Void> callback) {
        values.values()
                .forEach(value -> offset = UTF_8.decode(value.duplicate()).toString());
        callback.onCompletion(null, null);
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public Set<Map<String, Object>> connectorPartitions(String connector) {
        return Set.of();
    }

    @Override
    public void start() {}

    @Override
    public void stop() {}
}
