package io.headrace.storage;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.kit.Io;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Operating-system locks on a data folder, which end with their process however it dies.
 *
 * <p>Three bytes of the lock file are locked apart, so that a reader's look never makes a server's
 * start fail. A server holds OWNER and SERVING for life, and RECOVERY until its durable mark is true.
 */
final class FolderLock implements Closeable {
    private static final long OWNER = 0;
    private static final long RECOVERY = 1;
    private static final long SERVING = 2;

    /** Closing any descriptor of a file drops all its process's locks, so a held one must not be opened again. */
    private static final Set<Path> HELD_HERE = new HashSet<>();

    private final Path path;
    private final FileChannel file;
    private final FileLock recovery;

    private FolderLock(Path path, FileChannel file) throws IOException {
        this.path = path;
        this.file = file;
        this.recovery = file.lock(RECOVERY, 1, false);
        file.lock(SERVING, 1, false);
    }

    /** Takes the folder for a server, or fails at once if another has it. */
    static synchronized FolderLock acquire(DataFolder data) throws IOException {
        Path path = data.root().toRealPath();
        if (!HELD_HERE.contains(path)) {
            FileChannel file = OwnerOnly.open(data.lock());
            if (file.tryLock(OWNER, 1, false) != null) {
                FolderLock lock = new FolderLock(path, file);
                HELD_HERE.add(path);
                return lock;
            }
            file.close();
        }
        throw new HeadraceException(
                ErrorCode.JOURNAL_LOCKED,
                "Another Headrace server is using " + path + ". Stop it, or choose another folder with --data.");
    }

    /** Takes a look at the folder unless a server has it. Waits for one that is recovering. */
    static synchronized <T> Optional<T> unlessServed(DataFolder data, Io.Supplier<T> look) throws IOException {
        if (HELD_HERE.contains(data.root().toRealPath())) {
            return Optional.empty();
        }
        if (!Files.exists(data.lock())) {
            return Optional.of(look.get());
        }
        try (FileChannel file = FileChannel.open(data.lock(), StandardOpenOption.READ)) {
            file.lock(RECOVERY, 1, true);
            return file.tryLock(SERVING, 1, true) == null ? Optional.empty() : Optional.of(look.get());
        }
    }

    void endRecovery() throws IOException {
        recovery.release();
    }

    @Override
    public void close() throws IOException {
        synchronized (FolderLock.class) {
            HELD_HERE.remove(path);
            file.close();
        }
    }
}
