package io.headrace.kit.files;

import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a source that reads another system's files is told, beside where they are. */
public record RemoteOptions(
        @Setting(doc = "How often the folder is listed.", fallback = "5s", min = "10ms")
        Duration interval,

        @Setting(doc = After.DOC, optional = true) @Nullable After after,

        @Setting(
                doc =
                        "The folder on the same system that archive moves files to. It starts where path does, not inside it.",
                optional = true)
        @Nullable
        String archiveTo,

        @Setting(doc = "") FileOptions files)
        implements Inlined {
    public static final String SETTLE_DOC =
            "How long a file's size and time must have stayed the same before it is read.";

    public RemoteOptions {
        after = After.of(after, archiveTo != null);
    }

    /** Throws an {@link IllegalArgumentException} unless this and the archive are two folders on a file server. */
    public void checkFolder(String path) {
        RemoteFiles.requireNoUrl("path", path);
        if (archiveTo != null) {
            RemoteFiles.requireNoUrl("archiveTo", archiveTo);
            if (RemoteFiles.prefix(archiveTo).equals(RemoteFiles.prefix(path))) {
                throw new IllegalArgumentException("archiveTo is the folder that is read. Name another.");
            }
        }
    }

    /** The same in an object store. */
    public void checkPrefix(String path) {
        checkFolder(path);
        ObjectStore.requirePrefix("path", path);
        if (archiveTo != null) {
            ObjectStore.requirePrefix("archiveTo", archiveTo);
        }
    }
}
