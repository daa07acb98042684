package io.headrace.kit.files;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.remote.Remote;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** What a target that writes files to an object store is told, beside how to reach it. */
public record StoreLanding(
        @Setting(doc = "The prefix that it writes below, and where relative directories start.", fallback = "/")
        String root,

        @Setting(doc = "") Landing landing)
        implements Inlined {
    public StoreLanding {
        ObjectStore.requirePrefix("root", root);
        root = RemoteFiles.prefix(root);
        Expression directory = landing.directory();
        if (directory != null
                && !directory.toString().contains("${")
                && ObjectStore.inside(root, directory.toString()) == null) {
            throw Landing.outsideRoot(directory, "/" + root);
        }
    }

    public TargetType.Effects effects() {
        return landing.effects(null);
    }

    /** {@code identity} names the bucket. With another, the target has no position. */
    public Target create(String identity, Remote remote, Callable<ObjectStore> connect, TargetContext context) {
        return FileTransfers.installed().target(identity, this, remote, connect, context);
    }

    public Function<FlowRecord, Map<String, Object>> destination() {
        return FileTransfers.installed().destination(this);
    }
}
