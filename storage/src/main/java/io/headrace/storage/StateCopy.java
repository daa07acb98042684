package io.headrace.storage;

import io.headrace.core.state.StateFolder;
import io.headrace.core.state.StateSnapshot;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Copies the snapshots of the flows' state, which never change but for their document. A running server may delete one meanwhile. */
record StateCopy(Path from, Path to, Disk disk) {
    /** Returns the bytes that it copied. The snapshots that the source no longer has go last. */
    long run() throws IOException {
        long bytes = 0;
        Set<String> flows = new TreeSet<>();
        for (Path root : List.of(from, to)) {
            StateFolder.entries(root.resolve(StateFolder.NAME)).stream()
                    .filter(Files::isDirectory)
                    .forEach(flow -> flows.add(flow.getFileName().toString()));
        }
        for (String flow : flows) {
            bytes += copy(StateFolder.of(from, flow, disk), StateFolder.of(to, flow, disk));
        }
        return bytes;
    }

    private long copy(StateFolder source, StateFolder copy) throws IOException {
        long bytes = 0;
        Set<Path> names = new HashSet<>();
        for (boolean isWhole = false; !isWhole; ) {
            copy.deleteUnfinished();
            names.clear();
            isWhole = true;
            for (StateSnapshot snapshot : source.snapshots()) {
                try {
                    bytes += copy(
                            snapshot.folder(),
                            copy.folder().resolve(snapshot.folder().getFileName()));
                    names.add(snapshot.folder().getFileName());
                } catch (NoSuchFileException replaced) {
                    isWhole = false;
                }
            }
        }
        copy.delete(snapshot -> !names.contains(snapshot.folder().getFileName()));
        return bytes;
    }

    private long copy(Path snapshot, Path copy) throws IOException {
        long bytes = 0;
        if (Files.notExists(copy.resolve(StateSnapshot.FILE))) {
            disk.createFolder(copy, OwnerOnly.FOLDER);
            for (Path file : StateFolder.entries(snapshot)) {
                if (!file.getFileName().toString().startsWith(StateSnapshot.FILE)) {
                    bytes += copyFile(file, copy);
                }
            }
        }
        copyFile(
                snapshot.resolve(StateSnapshot.FILE), copy); // A deletion starts with this file, so the rest was whole.
        return bytes;
    }

    private long copyFile(Path file, Path folder) throws IOException {
        Path copy = folder.resolve(file.getFileName());
        try (InputStream in = Files.newInputStream(file)) {
            disk.replace(copy, channel -> in.transferTo(disk.streamTo(channel)), OwnerOnly.FILE);
        }
        return Files.size(copy);
    }
}
