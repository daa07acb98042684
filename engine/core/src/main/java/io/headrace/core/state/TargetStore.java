package io.headrace.core.state;

import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Disk;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.agrona.IoUtil;

/** A target's store. It has no snapshots, because its target can rebuild it from its output. For one thread at a time. */
public final class TargetStore implements TargetContext.Store {
    /** Holds about 300,000 small entries, so a write that follows the read of its key costs no second search. */
    private static final int CACHE_BYTES = 16 << 20;

    private final RocksStore database;
    private final CachedStore cache;

    private TargetStore(RocksStore database) {
        this.database = database;
        this.cache = new CachedStore(database, CACHE_BYTES);
    }

    /** The folder above those of a flow's targets. {@code flowKey} is the id that the flow had first. */
    public static Path folderOf(Path data, String flowKey) {
        return data.resolve("cache").resolve(flowKey);
    }

    /** Opens the store in a target's folder. A store that is damaged is replaced by an empty one. */
    public static TargetStore open(Path data, Path targetFolder, Disk disk) throws IOException {
        Path folder = targetFolder.resolve("store");
        Path library = data.resolve(StateFolder.NAME);
        for (Path each : List.of(folder, library)) {
            disk.createFolder(each, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        try {
            return new TargetStore(RocksStore.open(folder, library));
        } catch (IOException damaged) {
            IoUtil.delete(folder.toFile(), true);
            return new TargetStore(RocksStore.open(folder, library));
        }
    }

    @Override
    public boolean get(TextBuffer key, TextBuffer value) {
        return cache.get(key, value);
    }

    @Override
    public void put(TextBuffer key, TextBuffer value) {
        cache.put(key, value);
    }

    @Override
    public void remove(TextBuffer key) {
        cache.remove(key);
    }

    @Override
    public void removeRange(byte[] from, byte[] to) throws IOException {
        cache.empty();
        database.removeRange(from, to);
    }

    @Override
    public void barrier() {
        cache.flush();
    }

    @Override
    public void close() throws IOException {
        try (database;
                cache) {
            cache.flush();
            database.save();
        }
    }
}
