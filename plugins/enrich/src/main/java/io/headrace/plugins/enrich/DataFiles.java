package io.headrace.plugins.enrich;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.headrace.engine.flow.Outage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of one kind that stages read. Each is in memory once, for as long as a stage uses it, and is read again when
 * it changes. Safe for any thread.
 *
 * @param <T> what a file is read into
 */
final class DataFiles<T> {
    private static final Logger LOG = LoggerFactory.getLogger(DataFiles.class);

    /** Reads a file. The message of a failure gives the cause and the fix. */
    interface Loader<T> {
        T load(Path file) throws IOException;
    }

    /** Changes when a file is rewritten, or another is moved or linked into its place. */
    private record Stamp(@Nullable Object inode, long bytes, FileTime modified) {}

    private final String key;
    private final Loader<T> loader;
    private final LoadingCache<Path, Watched> inUse =
            Caffeine.newBuilder().weakValues().build(Watched::new);

    /** {@code key} is the config key that names such a file. */
    DataFiles(String key, Loader<T> loader) {
        this.key = key;
        this.loader = loader;
    }

    /** Throws an {@link IllegalArgumentException} unless the file can be read as it is now. */
    void verify(Path file) {
        try {
            load(file);
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Each call of the result looks at the file, and gives its last sound contents, or throws an {@link Outage} if it has had none. */
    Supplier<T> watch(Path file) {
        return inUse.get(file);
    }

    private T load(Path file) throws IOException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IOException(
                    key + ": " + file + " is not a file that can be read. Check the path and its permissions.");
        }
        try {
            return loader.load(file);
        } catch (IOException e) {
            throw new IOException(key + ": " + file + " " + e.getMessage(), e);
        }
    }

    private static @Nullable Stamp stampOf(Path file) {
        try {
            BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
            return new Stamp(seen.fileKey(), seen.size(), seen.lastModifiedTime());
        } catch (IOException missing) {
            return null; // Loading it says why.
        }
    }

    private final class Watched implements Supplier<T> {
        private final Path file;
        private @Nullable Stamp stamp;
        private @Nullable T contents;

        Watched(Path file) {
            this.file = file;
        }

        @Override
        public synchronized T get() {
            Stamp now = stampOf(file);
            if (contents == null || !Objects.equals(now, stamp)) {
                stamp = now;
                try {
                    contents = load(file);
                    LOG.info("Read {}", file);
                } catch (IOException e) {
                    if (contents == null) {
                        throw Outage.of(e);
                    }
                    LOG.warn("{} Until then, its earlier contents are used.", e.getMessage());
                }
            }
            return contents;
        }
    }
}
