package io.headrace.plugins.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The temporary files made since the last commit, one path to a line, each on disk before its file is. Recovery
 * deletes them without searching the root. The manifest's version covers this file too.
 */
final class Announcements {
    private final Path path;
    private final Disk disk;
    private long length = -1;

    Announcements(Path path, Disk disk) {
        this.path = path;
        this.disk = disk;
    }

    void add(List<OutputFile> files) throws IOException {
        if (files.isEmpty()) {
            return;
        }
        ByteBuffer lines = UTF_8.encode(files.stream().map(file -> file + "\n").collect(Collectors.joining()));
        long start = Math.max(0, length);
        length = start + lines.remaining();
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
            disk.write(file, lines, start);
            disk.sync(file, path);
        }
    }

    /** A line that a crash cut short names no file, since none was made before its line was on disk. */
    List<OutputFile> read() throws IOException {
        List<OutputFile> files = new ArrayList<>();
        for (String line : Files.exists(path)
                ? new String(Files.readAllBytes(path), UTF_8).lines().toList()
                : List.<String>of()) {
            if (line.indexOf('\0') < 0
                    && FileName.parse(line.substring(line.lastIndexOf('/') + 1)).isPresent()) {
                files.add(OutputFile.parse(line));
            }
        }
        return files;
    }

    /** Empties it, making it if need be. */
    void clear() throws IOException {
        if (length != 0) {
            boolean isNew = !Files.exists(path);
            Files.write(path, new byte[0]);
            if (isNew) { // Otherwise power loss could take the list, and leave a file that it names.
                disk.syncFolder(requireNonNull(path.getParent()));
            }
            length = 0;
        }
    }
}
