package io.headrace.storage;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.core.sequencer.SequencerThread;
import io.headrace.core.sequencer.Submission;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a source's own thread may commit, and what it must leave to the sequencer's. */
@SuppressWarnings("FutureReturnValueIgnored") // Most results are read from the journal.
class QuickWorkTest {
    @TempDir
    Path folder;

    private final FickleDisk disk = new FickleDisk();

    /** Its syncs take no time. */
    private static final class FickleDisk extends Disk {
        volatile String syncFailure;
        volatile boolean isOverQuota;
        int syncs;

        @Override
        public void sync(FileChannel file, Path path) throws IOException {
            if (syncFailure != null) {
                throw new IOException(syncFailure);
            }
            syncs++;
        }

        /** Bytes that the file has can still be written over. */
        @Override
        public void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
            if (isOverQuota && bytes.get(bytes.position()) == 0) {
                throw new IOException("Disk quota exceeded");
            }
            super.write(file, bytes, offset);
        }
    }

    private Rig warmRig(String... settings) throws Exception {
        Rig rig = new Rig(folder, disk, settings);
        rig.submit(null, "0");
        assertThat(rig.sequencer.doQuickWork()).as("before the disk is known").isFalse();
        for (int i = 0; i < 200; i++) {
            rig.store("0");
        }
        return rig;
    }

    @Test
    void aSmallGroupIsSyncedOnceAndAnswered() throws Exception {
        try (Rig rig = warmRig()) {
            int before = disk.syncs;
            rig.submit(null, "1");
            CompletableFuture<Submission> second = rig.submit(null, "2");
            assertThat(rig.sequencer.doQuickWork()).isTrue();
            assertThat(second.get(10, SECONDS).firstSeq()).isEqualTo(203);
            assertThat(disk.syncs).isEqualTo(before + 1);
            assertThat(Rig.read(rig.journal.reader(), "from", "202")).containsExactly("1", "2");
        }
    }

    @Test
    void aLargeGroupIsLeftWhole() throws Exception {
        try (Rig rig = warmRig()) {
            rig.submit(null, "1");
            rig.submit(null, "2".repeat(70_000));
            assertThat(rig.sequencer.doQuickWork()).isFalse();
            assertThat(rig.journal.reader().durableSeq()).isEqualTo(201);
            assertThat(rig.store("3")).isEqualTo(204);
        }
    }

    @Test
    @Timeout(60)
    void itGivesUpRatherThanWaitForRoom() throws Exception {
        try (Rig rig = warmRig()) {
            disk.isOverQuota = true;
            long submitted = 201;
            do {
                rig.submit(null, "1".repeat(10_000));
            } while (++submitted < 1000 && rig.sequencer.doQuickWork());
            assertThat(rig.journal.reader().durableSeq())
                    .isEqualTo(submitted - 1)
                    .isBetween(202L, 300L);
            disk.isOverQuota = false;
            assertThat(rig.store("2")).isEqualTo(submitted + 1);
        }
    }

    @Test
    void aFailedSyncIsFinalOnEitherThread() throws Exception {
        try (Rig rig = warmRig()) {
            CompletableFuture<Throwable> failure = new CompletableFuture<>();
            SequencerThread thread = new SequencerThread(rig.sequencer, failure::complete);
            await("an idle sequencer")
                    .until(() -> Thread.getAllStackTraces().keySet().stream()
                            .filter(each -> each.getName().equals("headrace-sequencer"))
                            .allMatch(each -> each.getState() == Thread.State.WAITING
                                    || each.getState() == Thread.State.TIMED_WAITING));
            disk.syncFailure = "Input/output error";
            CompletableFuture<Submission> answer = rig.submitWithoutWaking("1");
            assertThat(thread.tryCommitHere()).isFalse();
            assertThat(failure.get(10, SECONDS)).hasMessage("Input/output error");
            disk.syncFailure = null;
            rig.submitWithoutWaking("2");
            assertThat(thread.tryCommitHere()).isFalse();
            assertThat(thread.stop(Duration.ofSeconds(10))).isTrue();
            assertThat(answer).isNotDone();
            assertThat(rig.journal.reader().durableSeq()).isEqualTo(201);
        }
    }
}
