package io.headrace.plugins.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.TargetContext;
import io.headrace.kit.Digests;
import io.headrace.kit.remote.Remote;
import io.headrace.plugins.iceberg.catalog.LakeCatalog;
import io.headrace.plugins.iceberg.files.OpenFiles;
import java.io.IOException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.Callable;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** What all tables of one target share, from its creation until it is closed. For one thread at a time. */
final class LakeSession implements AutoCloseable {
    /** Starts the name of each table property that holds a target's {@link TableState}. */
    static final String STATE_PREFIX = "headrace.state.";

    final IcebergType.Config config;
    final TargetContext context;
    final LakeCatalog lake;
    final OpenFiles openFiles;
    final String stateProperty;

    /** Starts the names of this target's files. */
    final String writer;

    /** The count of the flow's rewinds, from 1. */
    int generation = 1;

    private final Set<String> warnings = new HashSet<>();
    private TargetContext.@Nullable Store store;

    LakeSession(IcebergType.Config config, TargetContext context) {
        this.config = config;
        this.context = context;
        this.lake = new LakeCatalog(config.lake(), context.cacheFolder());
        this.openFiles = new OpenFiles(config.maxOpenFiles());
        this.stateProperty = STATE_PREFIX + context.flowIds().get(0) + "." + context.id();
        this.writer =
                "headrace-" + HexFormat.of().formatHex(Digests.sha256().digest(stateProperty.getBytes(UTF_8)), 0, 6);
    }

    TargetContext.Store store() throws IOException {
        if (store == null) {
            store = context.openStore();
        }
        return store;
    }

    void warnOnce(String message) {
        if (warnings.add(message)) {
            context.warn(message);
        }
    }

    void run(Remote.Work work) throws IOException {
        call(() -> {
            work.run();
            return true;
        });
    }

    /** Iceberg and Avro look classes up through the thread, which belongs to the engine. */
    <T> T call(Callable<T> work) throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader engines = thread.getContextClassLoader();
        thread.setContextClassLoader(getClass().getClassLoader());
        try {
            return lake.remote.call(work);
        } catch (IOException e) {
            if (e.getCause() instanceof Outage outage) {
                throw outage;
            }
            throw e;
        } finally {
            thread.setContextClassLoader(engines);
        }
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(openFiles, store, lake);
    }
}
