package io.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.headrace.core.journal.Erasure;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentEraserTest {
    @TempDir
    Path data;

    @TempDir
    Path backup;

    @Test
    void anEraseThatIsCutOffAtAnyStepIsFinishedOrHasNotBegun() throws Exception {
        int resumed = 0;
        for (int call = 1; ; call++) {
            Path folder = data.resolve("" + call);
            AtomicInteger callsLeft = new AtomicInteger(-1);
            Throwable failure;
            try (Rig rig = rig(folder, RetentionStepsTest.failing(callsLeft))) {
                rig.store("1", "\"secret\"", "3");
                callsLeft.set(call);
                failure = catchThrowable(() -> erase(rig, 2));
            }
            try (Rig rig = rig(folder, new Disk())) {
                if (rig.journal.eraser().pending() != null) {
                    resumed++;
                    rig.journal.eraser().finish();
                }
            }
            boolean hasBegun = !ErasureFile.all(new DataFolder(folder)).isEmpty();
            assertThat(Rig.read(folder, "to", "3"))
                    .isEqualTo(hasBegun ? List.of("1", "3") : List.of("1", "\"secret\"", "3"));
            assertThat(filesWith("secret", folder)).hasSize(hasBegun ? 0 : 1);
            if (failure == null) {
                break;
            }
        }
        assertThat(resumed).isGreaterThan(20);
    }

    @Test
    void anEraseChangesNoSegmentOnceItsJournalIsClosed() throws Exception {
        Rig rig = rig(data, new Disk());
        try (rig) {
            rig.store("1");
            Erasure erasure = Erasure.empty();
            erasure.removed().add(1);
            rig.journal.eraser().begin(erasure);
            rig.store("2");
        }
        assertThat(catchThrowable(rig.journal.eraser()::finish)).hasMessageContaining("stopping");
        assertThat(Rig.read(data)).containsExactly("1", "2");
    }

    @Test
    void aRecordGoesFromTheMiddleOfACommitThatSpansBlocks() throws Exception {
        String large = "7".repeat(700_000);
        try (Rig rig = rig(data, new Disk())) {
            rig.storeWithKey("key", large, "\"secret\"", large, "4");
            erase(rig, 2);
            assertThat(Rig.read(data, "to", "4").equals(List.of(large, large, "4")))
                    .isTrue();
            assertThat(Rig.read(data, "from", "2", "to", "2")).isEmpty();
            assertThat(rig.storeWithKey("key", "again").count()).isEqualTo(4);
        }
    }

    @Test
    void theRemainsOfRepairedDamageGoToo() throws Exception {
        try (Rig rig = rig(data, new Disk())) {
            rig.store("1");
            rig.store("\"damaged secret\"");
            rig.store("3");
        }
        Rig.overwrite(data, "damaged", new byte[] {'D'});
        Repair.of(data, Verification.of(FolderReader.open(data)).damage(), new Disk());
        assertThat(filesWith("secret", data)).hasSize(2);
        try (Rig rig = rig(data, new Disk())) {
            erase(rig);
        }
        assertThat(filesWith("secret", data)).isEmpty();
        assertThat(Rig.read(data, "to", "3")).containsExactly("1", "3");
    }

    @ParameterizedTest(name = "once retention has removed the segment: {0}")
    @ValueSource(booleans = {false, true})
    void theNextBackupErasesTheRecordFromItsOwnCopy(boolean isRemoved) throws Exception {
        try (Rig rig = rig(data, new Disk())) {
            rig.store("1", "\"secret\"", "9".repeat(80_000));
            Backup.take(data, backup, false, new Disk());
            erase(rig, 2);
            if (isRemoved) {
                RetentionStepsTest.sweep(data, rig, new Disk());
            }
        }
        assertThat(FolderReader.open(data).firstSeq() > 1).isEqualTo(isRemoved);
        assertThat(Backup.take(data, backup, false, new Disk()).hasUnexamined()).isEqualTo(isRemoved);
        assertThat(Rig.read(backup, "to", "2")).containsExactly("1");
        assertThat(filesWith("secret", backup)).isEmpty();
    }

    private static Rig rig(Path folder, Disk disk) throws IOException {
        return new Rig(folder, disk, "compression", "none");
    }

    private static void erase(Rig rig, long... seqs) throws Exception {
        Erasure erasure = Erasure.empty();
        Arrays.stream(seqs).forEach(erasure.removed()::add);
        rig.journal.eraser().begin(erasure);
        rig.store("0");
        assertThat(rig.journal.eraser().isReady()).isTrue();
        rig.journal.eraser().finish();
    }

    private static List<Path> filesWith(String text, Path folder) throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
                    found.add(file);
                }
            }
        }
        return found;
    }
}
