package io.headrace.plugins.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnnouncementsTest {
    @Test
    void aNewListsNameIsOnDiskBeforeItNamesAFile(@TempDir Path root) throws IOException {
        List<List<String>> synced = new ArrayList<>();
        Disk disk = new Disk() {
            @Override
            public void syncFolder(Path folder) {
                synced.add(List.of(folder.toFile().list()));
            }
        };
        new Announcements(root.resolve("list"), disk).clear();
        assertThat(synced).containsExactly(List.of("list"));
    }
}
