package io.headrace.kit.files;

import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** Reads and writes another system's files, exactly once, in the same way as local ones. The files plugin implements it. */
public interface FileTransfers {
    /**
     * A source of the files in a folder.
     *
     * @param settle how long a file must have stayed unchanged before it is read
     */
    PollingType.Source source(
            String path,
            Duration settle,
            RemoteOptions options,
            Inlet inlet,
            Remote remote,
            Callable<RemoteFiles> connect)
            throws IOException;

    /**
     * A target that lands files in a store.
     *
     * @param identity names the bucket. Under another identity, the target has no position.
     */
    Target target(
            String identity, StoreLanding options, Remote remote, Callable<ObjectStore> connect, TargetContext context);

    /** See {@link io.headrace.engine.flow.TargetType#destination}. */
    Function<FlowRecord, Map<String, Object>> destination(StoreLanding options);

    static FileTransfers installed() {
        return ServiceLoader.load(FileTransfers.class, FileTransfers.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("headrace-files is not on the class path."));
    }
}
