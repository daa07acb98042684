package io.headrace.plugins.debezium.embedded;

import io.debezium.engine.ChangeEvent;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.debezium.Connector;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.source.SourceRecord;

/** Starts the engine from the stored offset, passes its events on, and tells when the log has been read to its end. */
final class DebeziumSource implements PollingType.Source {
    /** The longest wait for events, which is also how late the source notices a failure or a stop. */
    private static final long WAIT_MILLIS = 50;

    /** A transaction's changes come together, so after this long without one a transaction counts as complete. */
    private static final Duration TRANSACTION_GAP = Duration.ofSeconds(1);

    /** A connector that has lost its connection gets this long to say why. */
    private static final Duration EXPLANATION_PATIENCE = Duration.ofSeconds(1);

    private final DebeziumConfig config;
    private final Failures failures;
    private final Recorder recorder;
    private final Sequencer sequencer;
    private final Engine engine;
    private final long startedMillis = System.currentTimeMillis();

    private boolean hasStreamed;
    private boolean hasEvents;
    private boolean hasEnded;
    private long activeNanos = System.nanoTime();
    private long connectedNanos;

    DebeziumSource(DebeziumConfig config, Inlet inlet) throws IOException {
        this.config = config;
        this.failures = new Failures(config);
        Checks checks = new Checks(config, inlet.id());
        Map<String, String> properties = checks.prepare();
        Bookmark bookmark = new Bookmark(config, inlet.position(Bookmark.NAME));
        if (bookmark.offset.isEmpty() && config.connector().marksCommits()) {
            // These connectors would load nothing, and report nothing, for a user who cannot see the tables.
            checks.countTables();
        }
        Set<TableName> keyOnly =
                config.connector() == Connector.POSTGRESQL ? prepareSlot(properties, bookmark) : Set.of();
        if (bookmark.offset.isEmpty()) {
            inlet.commit(Bookmark.NAME, bookmark.document());
        }
        History history = new History(inlet, bookmark.historyChars);
        this.recorder = new Recorder(config, inlet, bookmark, history);
        this.sequencer =
                new Sequencer(config, bookmark, history, recorder, new ChangeWriter(config.connector(), keyOnly));
        this.engine = new Engine(
                inlet.id(), properties, bookmark.offset.isEmpty() ? "" : Documents.write(bookmark.offset), history);
    }

    @Override
    public boolean poll() throws IOException {
        List<ChangeEvent<SourceRecord, SourceRecord>> events = engine.take(0);
        if (events.isEmpty()) {
            recorder.flush(false);
            confirm();
            events = engine.take(WAIT_MILLIS);
        }
        for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
            sequencer.accept(event);
        }
        hasEvents |= !events.isEmpty();
        if (sequencer.takeActivity()) {
            activeNanos = System.nanoTime();
        }
        boolean isAtEnd = (events.isEmpty() && isQuiet()) || sequencer.hasReadPast(startedMillis);
        if (isAtEnd && !hasEnded) {
            // With run --once this poll is the last. A server polls on, and need not wait for the disk each time.
            hasEnded = true;
            recorder.flush(true);
        }
        confirm();
        return !isAtEnd;
    }

    @Override
    public boolean hasTried() {
        return hasEvents || hasStreamed;
    }

    @Override
    public Duration pause() {
        return Duration.ZERO;
    }

    @Override
    public void close() {
        engine.close();
    }

    /** Throws if the silence is that of a failure. */
    private boolean isQuiet() throws IOException {
        Throwable failure = engine.failure();
        if (failure != null) {
            throw failures.explain(failure);
        }
        long now = System.nanoTime();
        if (!engine.isStreaming()) {
            if (!hasStreamed && engine.hasDisconnected()) {
                hasStreamed = true;
                connectedNanos = now;
            }
            if (hasStreamed && now - connectedNanos > EXPLANATION_PATIENCE.toNanos()) {
                throw failures.of("the connection was lost. Check that the server is running.");
            }
            activeNanos = now;
            return false;
        }
        hasStreamed = true;
        connectedNanos = now;
        long quietNanos = now - activeNanos;
        if (sequencer.awaitsCommit()) {
            if (quietNanos > 2 * Remote.TIMEOUT.toNanos()) {
                throw failures.of(Remote.SILENT);
            }
            return false;
        }
        if (quietNanos
                > Math.min(TRANSACTION_GAP.toNanos(), config.quietPeriod().toNanos())) {
            sequencer.release(false);
        }
        return sequencer.isLoaded() && quietNanos > config.quietPeriod().toNanos();
    }

    private void confirm() throws IOException {
        ChangeEvent<SourceRecord, SourceRecord> durable = recorder.takeDurable();
        if (durable != null) {
            engine.confirm(durable);
        }
    }

    private Set<TableName> prepareSlot(Map<String, String> properties, Bookmark bookmark) throws IOException {
        try (PostgresSlot slot = new PostgresSlot(config, properties)) {
            Set<TableName> keyOnly = slot.checkTables();
            slot.prepare(bookmark);
            return keyOnly;
        } catch (SQLException | ReflectiveOperationException | Remote.Trouble e) {
            throw failures.explain(e);
        }
    }
}
