package io.headrace.plugins.files;

import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.files.FileTransfers;
import io.headrace.kit.files.ObjectStore;
import io.headrace.kit.files.RemoteFiles;
import io.headrace.kit.files.RemoteOptions;
import io.headrace.kit.files.StoreLanding;
import io.headrace.kit.remote.Remote;
import io.headrace.plugins.files.source.RemoteSource;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Lends the directory source and the files target to the connectors of other systems. */
public final class RemoteTransfers implements FileTransfers {
    @Override
    public PollingType.Source source(
            String path,
            Duration settle,
            RemoteOptions options,
            Inlet inlet,
            Remote remote,
            Callable<RemoteFiles> connect)
            throws IOException {
        return new RemoteSource(path, settle, options, inlet, remote, connect);
    }

    @Override
    public Target target(
            String identity,
            StoreLanding options,
            Remote remote,
            Callable<ObjectStore> connect,
            TargetContext context) {
        return new FilesTarget(
                options.landing(), new StagedRoot(identity, options.root(), remote, connect, context), context);
    }
}
