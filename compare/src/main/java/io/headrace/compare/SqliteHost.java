package io.headrace.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.IoUtil;

/** SQLite databases, each in a folder with its journal files. SQLite does no work between statements. */
record SqliteHost(Path folder) implements DatabaseHost {
    @Override
    public SqlDatabase database(String name) {
        return new SqlDatabase("jdbc:sqlite:" + folder.resolve(name).resolve("copy.db"));
    }

    @Override
    public void create(String name) throws IOException {
        Files.createDirectories(folder.resolve(name));
    }

    @Override
    public void settle(String name) {}

    @Override
    public void checkpoint() {}

    @Override
    public void drop(String name) {
        IoUtil.delete(folder.resolve(name).toFile(), false);
    }

    @Override
    public void close() {
        IoUtil.delete(folder.toFile(), true);
    }
}
