package io.headrace.plugins.ftp;

import io.headrace.rig.Project;
import io.headrace.rig.Shelf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;

/** A folder that a file server shows, which tests reach through the disk. */
public abstract class ServedFolder implements Shelf {
    public Path folder;

    @Override
    public void put(String path, byte[] bytes) throws IOException {
        Path file = folder.resolve(path);
        Files.createDirectories(file.getParent());
        Files.move(Files.write(folder.resolve(".upload"), bytes), file, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public byte[] get(String path) throws IOException {
        return Files.readAllBytes(folder.resolve(path));
    }

    @Override
    public void delete(String path) throws IOException {
        Files.delete(folder.resolve(path));
    }

    @Override
    public List<String> paths() throws IOException {
        try {
            return Project.filesBelow(folder).stream()
                    .map(file -> folder.relativize(file).toString())
                    .sorted()
                    .toList();
        } catch (UncheckedIOException movedMeanwhile) {
            return paths();
        }
    }

    @Override
    public Map<String, String> attributes(String path) {
        return Map.of("remoteUri", "s?ftps?://127.0.0.1:\\d+.*/" + path);
    }
}
