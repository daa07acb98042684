package io.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A journal with so many idempotency keys that its checkpoints are written in the background, which the test steps. */
class CheckpointTest {
    private static final int KEYS = 10_000;

    private final Queue<Runnable> background = new ArrayDeque<>();
    private int failuresLeft;
    private String failure = "No space left on device";

    private final Disk disk = new Disk() {
        @Override
        public void inBackground(Runnable task) {
            background.add(task);
        }

        @Override
        public void sync(FileChannel file, Path path) throws IOException {
            if (path.endsWith("checkpoint.tmp") && failuresLeft-- > 0) {
                throw new IOException(failure);
            }
            super.sync(file, path);
        }
    };

    @TempDir
    Path folder;

    @BeforeEach
    void storeKeys() throws Exception {
        try (Rig rig = new Rig(folder, disk)) {
            for (int i = 1; i <= KEYS; i++) {
                var unused = rig.submit("key-" + i, "" + i);
                if (i % 500 == 0) {
                    rig.sequencer.doWork();
                }
            }
        }
    }

    @Test
    void recordsAreStoredWhileACheckpointIsWrittenAndARestartNeedsNeither() throws Exception {
        byte[] earlier;
        try (Rig rig = new Rig(folder, disk)) {
            earlier = Files.readAllBytes(folder.resolve("checkpoint"));
            roll(rig);
            assertThat(rig.storeWithKey("during", "2").firstSeq()).isEqualTo(KEYS + 2);
            assertThat(checkpointed()).isEqualTo(2);
            background.remove().run();
            assertThat(checkpointed()).isEqualTo(3);
        }
        byte[] later = Files.readAllBytes(folder.resolve("checkpoint"));

        for (byte[] checkpoint : new byte[][] {later, earlier}) {
            Files.write(folder.resolve("checkpoint"), checkpoint);
            try (Rig rig = new Rig(folder, disk)) {
                assertThat(rig.storeWithKey("key-1", "1").firstSeq()).isOne();
                assertThat(rig.storeWithKey("before", "1").firstSeq()).isEqualTo(KEYS + 1);
                assertThat(rig.storeWithKey("during", "2").firstSeq()).isEqualTo(KEYS + 2);
                assertThat(rig.ledger.streamTotals()).containsEntry("s", KEYS + 2L);
            }
        }
    }

    @Test
    void aCheckpointThatFindsNoRoomIsWrittenAgainAtOnce() throws Exception {
        try (Rig rig = new Rig(folder, disk)) {
            roll(rig);
            failuresLeft = 1;
            background.remove().run();
            assertThat(checkpointed()).isEqualTo(2);

            rig.sequencer.doWork();

            assertThat(background).isEmpty();
            assertThat(checkpointed()).isEqualTo(4);
        }
    }

    @Test
    void aCheckpointWhoseSyncFailsStopsTheJournal() throws Exception {
        try (Rig rig = new Rig(folder, disk)) {
            roll(rig);
            failure = "Input/output error";
            failuresLeft = 1;
            background.remove().run();

            assertThatThrownBy(rig.sequencer::doWork).hasMessageContaining("Input/output error");
        }
    }

    private static void roll(Rig rig) throws Exception {
        rig.now = rig.now.plus(Duration.ofDays(2));
        rig.storeWithKey("before", "1");
    }

    private int checkpointed() throws IOException {
        return CheckpointFile.segmentOf(CheckpointFile.soundBytes(new DataFolder(folder)));
    }
}
