package io.headrace.plugins.files.source;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.io.Disk;
import io.headrace.kit.files.After;
import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Takes a file that has been read out of its folder, for good, before the source forgets it. */
final class Disposal {
    private Disposal() {}

    /** With no archive, it deletes the file. Nothing in the archive is written over. */
    static void dispose(Found file, @Nullable Path archive, Disk disk) throws IOException {
        if (archive != null) {
            Path target = archive.resolve(file.name());
            Path folder = requireNonNull(target.getParent());
            disk.createFolder(folder);
            String name = target.getFileName().toString();

            for (int copy = 2; Files.exists(target, LinkOption.NOFOLLOW_LINKS); copy++) {
                target = folder.resolve(After.numbered(name, copy));
            }
            move(file.path(), target, disk);
            disk.syncFolder(folder);
        }
        // Its name may be another file's by now, which is still to be read.
        Found now = Found.of(requireNonNull(file.path().getParent()), file.path());
        if (now != null
                && now.inode() == file.inode()
                && now.size() == file.size()
                && now.modified() == file.modified()) {
            Files.deleteIfExists(file.path());
        }
        disk.syncFolder(requireNonNull(file.path().getParent()));
    }

    private static void move(Path from, Path to, Disk disk) throws IOException {
        try {
            disk.rename(from, to);
        } catch (AtomicMoveNotSupportedException otherDisk) {
            disk.replace(to, copy -> Files.copy(from, disk.streamTo(copy)));
        }
    }
}
