package io.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    private static final String LARGE = "x".repeat(20_000);

    @TempDir
    Path data;

    @TempDir
    Path backup;

    @TempDir
    Path restored;

    @Test
    void aSecondBackupCopiesOnlyWhatIsNewAndARestoreHasRecordsAndKeys() throws Exception {
        try (Rig rig = new Rig(data, new Disk())) {
            rig.storeWithKey("key", LARGE);
            assertThat(take(false).copiedBytes()).isGreaterThan(20_000);
            rig.store("second");
            assertThat(take(false).copiedBytes()).isBetween(1L, 200L);
            assertThat(take(false).copiedBytes()).isZero();
            rig.store("after the backup");
        }

        assertThat(Backup.restore(backup, restored, new Disk()).lastSeq()).isEqualTo(2);

        try (Rig rig = new Rig(restored, new Disk())) {
            assertThat(rig.storeWithKey("key", LARGE).isRepeat()).isTrue();
            assertThat(rig.store("third")).isEqualTo(3);
        }
        assertThat(Rig.read(restored)).containsExactly(LARGE, "second", "third");
    }

    @Test
    void followsAJournalThroughRestartsThatStoreNothing() throws Exception {
        for (String text : List.of("", "a", "", "", "b", "")) {
            try (Rig rig = new Rig(data, new Disk())) {
                take(false);
                if (!text.isEmpty()) {
                    rig.store(text);
                }
            }
            assertThat(take(false).damage()).isEmpty();
        }
        assertThat(Rig.read(backup)).containsExactly("a", "b");
    }

    @Test
    void keepsWhatRetentionRemovedUntilPrunedAndNamesWhatItMissed() throws Exception {
        try (Rig rig = new Rig(data, new Disk(), "segmentBytes", "1KiB")) {
            rig.store(1 + LARGE);
            take(false);
            for (int i = 2; i <= 6; i++) {
                rig.store(i + LARGE);
            }
            RetentionStepsTest.sweep(data, rig, new Disk());
        }

        assertThat(take(false).missed()).containsExactly(new LostRanges.Range(2, 4));
        assertThat(Rig.read(backup)).containsExactly(1 + LARGE, 5 + LARGE, 6 + LARGE);
        assertThat(take(true).firstSeq()).isEqualTo(5);
    }

    @Test
    void aBackupThatIsCutOffAnywhereIsFinishedByTheNext() throws Exception {
        try (Rig rig = new Rig(data, new Disk(), "segmentBytes", "30KiB")) {
            for (int call = 1; call <= 25; call++) {
                rig.store(call + LARGE);
                Disk failing = failingAt(call);
                Throwable unused = catchThrowable(() -> Backup.take(data, backup, false, failing));
                if (call % 3 == 0) {
                    take(false);
                    assertThat(Rig.read(backup)).hasSize(call);
                }
            }
        }
    }

    @Test
    void noServerStartsOnABackupOrOnHalfARestore() throws Exception {
        try (Rig rig = new Rig(data, new Disk())) {
            rig.store("a");
        }
        take(false);
        assertThatThrownBy(() -> Backup.restore(backup, restored, failingAt(4))).isInstanceOf(IOException.class);

        assertThatThrownBy(() -> new Rig(backup, new Disk())).hasMessageContaining("headrace restore");
        assertThatThrownBy(() -> new Rig(restored, new Disk())).hasMessageContaining("headrace restore");
        Backup.restore(backup, restored, new Disk());
        assertThat(Rig.read(restored)).containsExactly("a");
    }

    @Test
    void writesOverNeitherAJournalNorABackupOfAnotherHistory(@TempDir Path older) throws Exception {
        try (Rig rig = new Rig(data, new Disk())) {
            rig.store("a");
            Backup.take(data, older, false, new Disk());
            rig.store("b");
            take(false);
        }
        Backup.restore(older, restored, new Disk());
        try (Rig rig = new Rig(restored, new Disk())) {
            rig.store("another b", "c");
        }

        assertThatThrownBy(() -> Backup.take(restored, backup, false, new Disk()))
                .hasMessageContaining("from before a restore");
        assertThatThrownBy(() -> Backup.take(restored, data, false, new Disk())).hasMessageContaining("not empty");
        assertThatThrownBy(() -> Backup.restore(backup, data, new Disk())).hasMessageContaining("not empty");
        assertThatThrownBy(() -> Backup.restore(older, backup, new Disk())).hasMessageContaining("itself a backup");
        assertThat(Rig.read(backup)).containsExactly("a", "b");
    }

    @Test
    void reportsDamageThatItCopies() throws Exception {
        try (Rig rig = new Rig(data, new Disk())) {
            rig.store("first");
            rig.store("second");
        }
        Rig.overwrite(data, "first", new byte[1]);
        assertThat(take(false).damage()).containsExactly(new LostRanges.Range(1, 1));
        assertThat(take(false).damage()).as("until it is given up").hasSize(1);
        Repair.of(data, Verification.of(FolderReader.open(data)).damage(), new Disk());
        assertThat(take(false).damage()).isEmpty();
    }

    private Backup.BackupResult take(boolean prune) throws IOException {
        return Backup.take(data, backup, prune, new Disk());
    }

    /** The write that fails leaves wrong bytes, as after a power cut. */
    private static Disk failingAt(int call) {
        AtomicInteger left = new AtomicInteger(call);
        return new Disk() {
            @Override
            public void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
                if (left.decrementAndGet() == 0) {
                    super.write(file, ByteBuffer.allocate(bytes.remaining()), offset);
                    throw new IOException("stopped");
                }
                super.write(file, bytes, offset);
            }
        };
    }
}
