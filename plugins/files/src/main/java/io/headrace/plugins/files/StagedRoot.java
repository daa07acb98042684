package io.headrace.plugins.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.TargetContext;
import io.headrace.kit.files.ObjectStore;
import io.headrace.kit.files.RemoteFiles;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A prefix in an object store. Files are made in a folder beside the journal, and leave it once they are finished. */
final class StagedRoot implements Root {
    /** S3's and Azure's 1,024, less room for a file's name. */
    private static final int MAX_DIRECTORY_BYTES = 820;

    /** Data Lake Storage has 63 levels, with its account and container. */
    private static final int MAX_DEPTH = 60;

    private final String prefix;
    private final Remote remote;
    private final Callable<ObjectStore> connect;
    private final TargetContext context;
    private final LocalRoot staging;
    private @Nullable ObjectStore store;

    /** {@code identity} stays the same for as long as the place does. */
    StagedRoot(String identity, String prefix, Remote remote, Callable<ObjectStore> connect, TargetContext context) {
        this.prefix = prefix;
        this.remote = remote;
        this.connect = connect;
        this.context = context;
        String place = UUID.nameUUIDFromBytes(
                        String.join("\n", context.flowIds().get(0), context.id(), identity, prefix)
                                .getBytes(UTF_8))
                .toString();
        this.staging = new LocalRoot(context.dataFolder().resolve("staging").resolve(place), context);
    }

    @Override
    public Path path() {
        return staging.path();
    }

    @Override
    public String resolve(String directory) throws IOException {
        return staging.resolve(inside(prefix, directory));
    }

    /** The directory relative to the prefix, or a {@link RecordFault}. An absolute directory starts at the bucket. */
    static String inside(String prefix, String directory) {
        String inside = ObjectStore.inside(prefix, directory);
        if (inside == null) {
            throw LocalRoot.outside(directory, "/" + prefix);
        }
        String whole = prefix + inside;
        if (whole.getBytes(UTF_8).length > MAX_DIRECTORY_BYTES
                || whole.chars().filter(each -> each == '/').count() >= MAX_DEPTH) {
            throw LocalRoot.invalid(directory, "it is too long for an object's name");
        }
        if (inside.contains("\\") || (inside + "/").contains("./")) {
            throw LocalRoot.invalid(
                    directory, "it has a backslash or a name that ends in a dot, which some stores change");
        }
        return inside;
    }

    @Override
    public List<OutputFile> finishedFiles() throws IOException {
        List<OutputFile> found = staging.finishedFiles();
        for (RemoteFiles.RemoteFile entry : remote.call(() -> store().list(prefix, true))) {
            if (FileName.parse(entry.name()).filter(staging::owns).isPresent()) {
                String path = entry.path().substring(prefix.length());
                // Anyone may have put it there, under a key that as a path would leave the folder.
                if ((path + "/").equals(ObjectStore.inside("", path))) {
                    found.add(OutputFile.parse(path));
                }
            }
        }
        found.sort(Comparator.comparing(OutputFile::toString));
        return found;
    }

    @Override
    public String placeOf(OutputFile file) {
        return requireNonNull(store).urlOf(prefix + file);
    }

    /** So that a wrong address or credential shows now, and not when the first file is finished. */
    @Override
    public void open() throws IOException {
        remote.call(() -> store().list(prefix + OWN + "/", false));
    }

    @Override
    public void fetch(OutputFile file) throws IOException {
        Files.createDirectories(file.folder(path()));
        remote.run(() -> {
            RemoteFiles.RemoteFile entry = store().find(prefix + file);
            if (entry == null) {
                throw new Remote.Trouble(file + " has just gone. The rewind goes on without it.");
            }
            try (OutputStream out = Files.newOutputStream(file.finished(path()))) {
                store().download(entry, out);
            }
        });
    }

    @Override
    public void settle(Manifest committed) throws IOException {
        new Parallel(context.disk())
                .forEach(
                        committed.entries(Manifest.State.RETIRED),
                        entry -> remote.run(() -> {
                            RemoteFiles.RemoteFile old = store().find(prefix + entry.file());
                            if (old != null) {
                                store().delete(old);
                            }
                        }));
        new Uploads(path(), prefix, remote, requireNonNull(store), context).publish(committed);
    }

    @Override
    public boolean keepsFiles() {
        return false;
    }

    @Override
    public void close() {
        ObjectStore open = store;
        Remote.close(open == null ? null : open::close);
    }

    private ObjectStore store() throws Exception {
        if (store == null) {
            store = connect.call();
        }
        return store;
    }
}
