package io.headrace.conformance.rates;

import io.headrace.rig.Project;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The {@code directory} or {@code tail} source, beside a loop that copies the files. */
final class FolderSourceTrial extends SourceTrial {
    private final Path folder = Files.createTempDirectory("headrace-folder");
    private final String type;

    FolderSourceTrial(int count, String type) throws IOException {
        super(count);
        this.type = type;
        List<byte[]> files = Orders.lines(count, Orders.PER_FILE);
        for (int i = 0; i < files.size(); i++) {
            Files.write(
                    folder.resolve(i + ".ndjson"), files.get(i), StandardOpenOption.CREATE, StandardOpenOption.DSYNC);
        }
    }

    @Override
    String keys() {
        return type + ", path: '" + folder + "'";
    }

    @Override
    void read(SyncedLog log) throws IOException {
        byte[] chunk = new byte[256 << 10];
        for (Path file : Project.list(folder)) {
            try (InputStream in = Files.newInputStream(file)) {
                for (int length = in.read(chunk); length > 0; length = in.read(chunk)) {
                    log.write(chunk, 0, length);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        Project.delete(folder);
    }
}
