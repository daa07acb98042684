package io.headrace.engine.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskTest {
    @Test
    void aFolderWhoseMakerFailedToSyncItIsSyncedByTheNext(@TempDir Path temp) throws IOException {
        List<Path> synced = new ArrayList<>();
        Disk disk = new Disk() {
            @Override
            public void syncFolder(Path folder) {
                synced.add(folder);
            }
        };
        Files.createDirectory(temp.resolve("left"));

        disk.createFolder(temp.resolve("left/below"));

        assertThat(synced).containsExactly(temp, temp.resolve("left"));
    }
}
