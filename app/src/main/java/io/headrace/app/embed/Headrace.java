package io.headrace.app.embed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.Engine;
import io.headrace.core.block.RecordBatch;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.replay.Replay;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.io.Disk;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.config.Settings;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSpan;
import io.headrace.server.Server;
import io.headrace.server.config.ConfigException;
import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.ServerConfig;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A running engine. It is safe for any thread, installs no signal handler or shutdown hook, and never exits the JVM. Whatever is wrong
 * with an argument or a config is an {@link IllegalArgumentException}, and with the journal an {@link IOException}.
 */
public final class Headrace implements Closeable {
    private static final String SOURCE = "embedded";

    /** Closing waits for the appends that are under way. */
    private final ReadWriteLock use = new ReentrantReadWriteLock();

    private final Engine engine;
    private final Closeable owner;
    private final Limits limits;
    private final CompletableFuture<Boolean> finished;
    private volatile boolean closed;

    private Headrace(Engine engine, Closeable owner, Limits limits, CompletableFuture<Boolean> finished) {
        this.finished = finished;
        this.engine = engine;
        this.owner = owner;
        this.limits = limits;
    }

    /** Opens a journal, or makes one, with no listener and no flow. */
    public static Headrace open(Path data) throws IOException {
        requireFlags();
        ServerConfig config = Settings.defaults(ServerConfig.class).withData(data);
        try {
            Engine engine = Server.openEngine(config, new Disk(), InstantSource.system());
            return new Headrace(engine, engine::close, config.limits(), new CompletableFuture<>());
        } catch (HeadraceException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Runs a config as {@code headrace run} does. Its flows may use these stages too. */
    public static Headrace start(Path config, StageType<?>... stages) throws IOException {
        requireFlags();
        Supplier<ServerConfig> loader = () -> ConfigLoader.loadWith(config, List.of(stages));
        try {
            ServerConfig loaded = loader.get();
            Server server = Server.start(loaded, new Disk(), InstantSource.system());
            server.reloadWith(loader);
            server.startFlows();
            return new Headrace(server.engine(), server::close, loaded.limits(), server.finished());
        } catch (ConfigException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        } catch (HeadraceException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Stores JSON values, all or none, each with these attributes. Returns the first one's sequence once they are on disk. */
    public long append(String stream, Map<String, String> attributes, List<String> values) throws IOException {
        use.readLock().lock();
        try (RecordBatch batch = new RecordBatch()) {
            requireOpen();
            fill(batch, stream, attributes, values);
            return engine.append(batch);
        } catch (HeadraceException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            use.readLock().unlock();
        }
    }

    /** Hands over, in order, the records of all streams that follow a sequence and are durable now. 0 starts at the oldest. */
    public void replay(long afterSeq, Consumer<StoredRecord> reader) throws IOException {
        requireOpen();
        ReplayQuery query = new ReplayQuery(
                Set.of(),
                afterSeq == 0 ? JournalBound.START : JournalBound.afterSeq(afterSeq),
                JournalBound.NEVER,
                Long.MAX_VALUE,
                false,
                false,
                null,
                null,
                false);
        try (Replay replay = new Replay(
                engine.reader(),
                query,
                (record, unused) -> reader.accept(StoredRecord.of(record)),
                OutputStream.nullOutputStream())) {
            replay.run(() -> true);
        } catch (HeadraceException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /**
     * Completes once a {@code finish} target has stopped the sources and drained the flows, with whether every flow delivered
     * all its records. The journal stays open until {@link #close}. If that comes first, this completes exceptionally.
     */
    public CompletableFuture<Boolean> finished() {
        return finished.copy();
    }

    /** Has the flows finish their output, and lets go of the journal. What they have yet to deliver waits for the next start. */
    @Override
    public void close() throws IOException {
        use.writeLock().lock();
        try {
            if (!closed) {
                closed = true;
                finished.cancel(false);
                owner.close();
            }
        } finally {
            use.writeLock().unlock();
        }
    }

    private void fill(RecordBatch batch, String stream, Map<String, String> attributes, List<String> values) {
        attributes.keySet().forEach(AttributeName::parse);
        FlowRecord record = new FlowRecord(Route.NONE);
        JsonScanner scanner = new JsonScanner(limits.nesting());
        try {
            Names.requireWritableStream(stream);
            for (String value : values) {
                record.loadJson(
                        0,
                        0,
                        stream,
                        SOURCE,
                        JsonSpan.parse(value.getBytes(UTF_8), scanner).copy());
                attributes.forEach(record.attributes()::put);
                batch.add(record);
                if (batch.length() > limits.maxRequestBytes()
                        || record.attributes().isOver(limits.attributeBytes().bytes())) {
                    throw new IllegalArgumentException(
                            "This is over limits.requestBytes or limits.attributeBytes. Append less at once.");
                }
            }
        } catch (HeadraceException e) {
            throw new IllegalArgumentException(
                    (e.code().name().startsWith("STREAM") ? "" : "Value " + (batch.count() + 1) + ": ")
                            + e.getMessage(),
                    e);
        }
        if (values.isEmpty()) {
            throw new IllegalArgumentException("There are no values. Give at least one.");
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("This engine has been closed.");
        }
    }

    private static void requireFlags() {
        if (!Object.class.getModule().isOpen("sun.nio.ch", Headrace.class.getModule())) {
            throw new IllegalStateException(
                    "The JVM lacks the flags that Headrace needs for off-heap memory. Start it with: java @bin/jvm.options");
        }
    }
}
