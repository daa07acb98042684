package io.headrace.conformance.rates;

import io.headrace.rig.Output;
import io.headrace.rig.Project;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The {@code files} target beside a loop that writes each file under a hidden name, syncs it, renames it and syncs the folder. */
final class FilesTargetTrial extends TargetTrial {
    private final Path folder = Files.createTempDirectory("headrace-folder");
    private final List<byte[]> files;

    FilesTargetTrial(int count) throws IOException {
        super(count);
        files = Orders.lines(count, Orders.PER_FILE);
    }

    @Override
    String keys() {
        return "type: files, root: '" + folder + "', maxRecords: " + Orders.PER_FILE;
    }

    @Override
    void write(SyncedLog log) throws IOException {
        for (int i = 0; i < files.size(); i++) {
            Path hidden = folder.resolve(".open");
            try (FileOutputStream out = new FileOutputStream(hidden.toFile())) {
                for (int at = 0; at < files.get(i).length; at += WRITE_BYTES) {
                    out.write(files.get(i), at, Math.min(WRITE_BYTES, files.get(i).length - at));
                }
                out.getChannel().force(false);
            }
            Files.move(hidden, folder.resolve(i + ".json"));
            try (FileChannel entries = FileChannel.open(folder)) {
                entries.force(true);
            }
        }
    }

    @Override
    List<String> take() throws IOException {
        List<String> lines = Output.lines(folder);
        Project.delete(folder);
        Files.createDirectory(folder);
        return lines;
    }

    @Override
    public void close() throws IOException {
        Project.delete(folder);
    }
}
