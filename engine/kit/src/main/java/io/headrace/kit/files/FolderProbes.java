package io.headrace.kit.files;

import static java.util.Objects.requireNonNull;

import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;

/** Tries folders for {@code check --connect}, and changes nothing in them. */
public final class FolderProbes {
    private FolderProbes() {}

    /** For a local source. One that archives or deletes its files must also be allowed to write. */
    public static Optional<String> reading(Path folder, boolean takesAway) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new IOException(
                    Files.exists(folder)
                            ? folder + " is a file. Put its folder in path, and its name in pattern."
                            : "the folder " + folder + " does not exist. Create it, or check path.");
        }
        if (!Files.isReadable(folder)) {
            throw new IOException("this user may not read the folder " + folder + ". Change its rights.");
        }
        return takesAway ? writing(folder) : Optional.of("the folder " + folder + " can be read");
    }

    /** For a local folder that a target creates if it is missing. */
    public static Optional<String> writing(Path folder) throws IOException {
        Path existing = folder.toAbsolutePath();
        while (Files.notExists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        if (!Files.isDirectory(existing)) {
            throw new IOException(existing + " is a file. Name a folder.");
        }
        if (!Files.isWritable(existing)) {
            throw new IOException(
                    existing + " is not a folder that this user may write to. Change its rights, or choose another.");
        }
        return Optional.of("the folder " + folder + " can be " + (Files.exists(folder) ? "written" : "created"));
    }

    /** For a folder on another system. */
    public static Optional<String> listing(Remote remote, Callable<? extends RemoteFiles> connect, String path)
            throws IOException {
        return remote.call(() -> {
            RemoteFiles files = connect.call();
            try {
                String folder = files.pathOf(path);
                return Optional.of("logged in, and listed "
                        + files.list(folder, false).size() + " files in " + files.urlOf(folder));
            } finally {
                Remote.close(files::close);
            }
        });
    }

    /** For a target's root in an object store, where the right to write cannot be tried without writing. */
    public static Optional<String> landing(Remote remote, Callable<ObjectStore> connect, StoreLanding files)
            throws IOException {
        return listing(remote, connect, files.root()).map(listed -> listed + ". Writing was not tried");
    }
}
