package io.headrace.plugins.debezium.embedded;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.spi.OffsetCommitPolicy;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** One run of Debezium's engine, on threads of its own. Its methods are for the source's thread. */
final class Engine implements AutoCloseable {
    /** An engine that takes longer to stop is left to finish alone. It cannot reach the journal. */
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);

    private static final Duration STOP_RETRY = Duration.ofMillis(100);

    /** Debezium has a queue of its own behind this one, and stops reading when that is full. */
    private final BlockingQueue<List<ChangeEvent<SourceRecord, SourceRecord>>> batches = new ArrayBlockingQueue<>(1);

    private final String run = UUID.randomUUID().toString();
    private final Thread thread;

    private volatile @Nullable DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
    private volatile DebeziumEngine.@Nullable RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer;
    private volatile @Nullable Throwable failure;

    /** {@code offset} is JSON, or empty for a first start. */
    Engine(String sourceId, Map<String, String> connectorProperties, String offset, History history) {
        Properties properties = new Properties();
        properties.putAll(connectorProperties);
        properties.setProperty("offset.storage", OffsetStore.class.getName());
        properties.setProperty(OffsetStore.PROPERTY, offset);
        properties.setProperty(HistoryStore.PROPERTY, run);
        // Two engines whose metrics have the same name would wait for each other.
        properties.setProperty("custom.metric.tags", "run=" + run);
        HistoryStore.RUNNING.put(run, history);
        this.thread = Threads.daemon("debezium-" + sourceId, () -> serve(properties));
        thread.setContextClassLoader(Engine.class.getClassLoader());
        thread.start();
    }

    /** The next events, or none if none came in time. */
    List<ChangeEvent<SourceRecord, SourceRecord>> take(long waitMillis) throws InterruptedIOException {
        try {
            List<ChangeEvent<SourceRecord, SourceRecord>> batch = batches.poll(waitMillis, MILLISECONDS);
            return batch == null ? List.of() : batch;
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** Lets the database discard its log up to this event, which must be durable. */
    void confirm(ChangeEvent<SourceRecord, SourceRecord> event) throws InterruptedIOException {
        DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> known = committer;
        try {
            if (known != null) {
                known.markProcessed(event);
                known.markBatchFinished();
            }
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** Why the engine has ended, or null while it runs. */
    @Nullable
    Throwable failure() {
        return failure;
    }

    /** Whether the connector is following the log. Only its metrics tell. */
    boolean isStreaming() {
        return metric("Connected").contains(true);
    }

    /** Whether a binary log reader has lost its connection, which it does not report as a failure. */
    boolean hasDisconnected() {
        return metric("NumberOfDisconnects").stream().anyMatch(count -> !count.equals(0L));
    }

    @Override
    public void close() {
        Thread closer = Threads.daemon("debezium-stop", this::stop);
        closer.setContextClassLoader(Engine.class.getClassLoader());
        closer.start();
        Threads.join(thread, STOP_PATIENCE);
    }

    private void serve(Properties properties) {
        try {
            DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> built = DebeziumEngine.create(Connect.class)
                    .using(properties)
                    .using(Engine.class.getClassLoader())
                    .using(OffsetCommitPolicy.always())
                    .using((success, message, error) -> failure = error != null ? error : new IOException(message))
                    .notifying((events, given) -> {
                        committer = given;
                        batches.put(events);
                    })
                    .build();
            engine = built;
            built.run();
        } catch (RuntimeException | LinkageError e) {
            failure = e;
        } finally {
            HistoryStore.RUNNING.remove(run);
        }
    }

    private void stop() {
        do {
            DebeziumEngine<?> running = engine;
            try {
                if (running != null) {
                    running.close();
                }
            } catch (IOException | IllegalStateException notNow) {
                // The engine refuses while its task starts, and when it is stopping already.
            }
        } while (!Threads.join(thread, STOP_RETRY));
    }

    /** A streaming metric's values. There are none before the connector has started, or if it lacks that metric. */
    private List<Object> metric(String attribute) {
        MBeanServer metrics = ManagementFactory.getPlatformMBeanServer();
        List<Object> values = new ArrayList<>();
        try {
            for (ObjectName name :
                    metrics.queryNames(new ObjectName("debezium.*:context=streaming,run=" + run + ",*"), null)) {
                metrics.getAttributes(name, new String[] {attribute})
                        .asList()
                        .forEach(found -> values.add(found.getValue()));
            }
            return values;
        } catch (JMException unregistered) {
            return List.of();
        }
    }

    private static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("The source was interrupted.");
    }
}
