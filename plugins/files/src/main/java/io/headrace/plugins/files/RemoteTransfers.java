package io.headrace.plugins.files;

import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.FlowRecord;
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
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;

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

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(StoreLanding options) {
        // The names are checked as in the staging folder. No folder is below a device, so nothing on this disk has a
        // say.
        LocalRoot staging = new LocalRoot(Path.of("/dev/null/staging"), Set.of());
        return Placement.of(
                options.landing(), directory -> staging.resolveUnopened(StagedRoot.inside(options.root(), directory)));
    }
}
