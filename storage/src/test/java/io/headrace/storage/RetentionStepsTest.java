package io.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.headrace.core.block.BlockCursor;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.RemovedException;
import io.headrace.core.journal.SteadyClock;
import io.headrace.core.sequencer.Ledger;
import io.headrace.engine.Limits;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.io.Disk;
import io.headrace.engine.record.JournalTime;
import io.headrace.kit.config.Settings;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionStepsTest {
    private static final String LARGE = "x".repeat(20_000);

    @TempDir
    Path temp;

    @Test
    void aStopBetweenAnyTwoStepsLeavesAJournalWithoutGapsThatKnowsItsKeys() throws Exception {
        int failures = 0;
        for (int call = 1; call < 20; call++) {
            Path folder = temp.resolve("run" + call);
            AtomicInteger callsLeft = new AtomicInteger(-1);
            try (Rig rig = new Rig(folder, failing(callsLeft), "segmentBytes", "1KiB")) {
                for (int i = 1; i <= 6; i++) {
                    rig.storeWithKey("key" + i, i + LARGE);
                }
                callsLeft.set(call);
                failures += catchThrowable(() -> sweep(folder, rig, failing(callsLeft))) == null ? 0 : 1;
            }
            try (Rig rig = new Rig(folder, new Disk())) {
                assertThat(Verification.of(rig.journal.reader()).damage()).isEmpty();
                assertThat(rig.storeWithKey("key1", "again").isRepeat()).isTrue();
                sweep(folder, rig, new Disk());
            }
            assertThat(Rig.read(folder)).containsExactly(5 + LARGE, 6 + LARGE);
            assertThat(folder.resolve("journal").toFile().list()).noneMatch(name -> name.startsWith("removed"));
        }
        assertThat(failures).isBetween(10, 18);
    }

    @Test
    void aReaderThatRetentionOvertakesIsToldSoRatherThanOfDamage() throws Exception {
        try (Rig rig = new Rig(temp, new Disk(), "segmentBytes", "1KiB")) {
            for (int i = 1; i <= 6; i++) {
                rig.store(i + LARGE);
            }
            try (BlockCursor cursor = rig.journal.reader().openAt(JournalBound.START)) {
                assertThat(cursor.next().firstSeq()).isEqualTo(1);
                sweep(temp, rig, new Disk());
                assertThatThrownBy(cursor::next)
                        .isInstanceOf(RemovedException.class)
                        .hasMessageContaining("Start from 5");
            }
        }
    }

    @Test
    void aStartUnderAClockFarAheadIsForgottenIfItStoredNothing() throws Exception {
        try (Rig rig = new Rig(temp, new Disk())) {
            rig.store("1");
        }
        JournalSettings settings = Settings.defaults(JournalSettings.class);
        Instant ahead = Rig.START.plus(Duration.ofDays(365));
        ChronicleJournal.open(
                        temp, settings, Map.of(), new Disk(), new Ledger(Settings.defaults(Limits.class)), () -> ahead)
                .close();

        try (Rig rig = new Rig(temp, new Disk())) {
            assertThat(rig.journal.start().micros()).isEqualTo(JournalTime.micros(Rig.START));
        }
    }

    static void sweep(Path folder, Rig rig, Disk disk) throws IOException {
        new Retention(
                        new DataFolder(folder),
                        new RetentionLimits(new JournalSettings.Retain(new ByteSize(70_000), null), Map.of()),
                        disk,
                        rig.journal.head,
                        rig.journal.rewriter())
                .sweep(stretch -> List.of(), new SteadyClock(() -> Rig.START, () -> 0));
    }

    static Disk failing(AtomicInteger callsLeft) {
        return new Disk() {
            @Override
            public void syncFolder(Path folder) throws IOException {
                step();
            }

            @Override
            public void sync(FileChannel file, Path path) throws IOException {
                step();
            }

            @Override
            public void rename(Path from, Path to) throws IOException {
                step();
                super.rename(from, to);
            }

            private void step() throws IOException {
                if (callsLeft.decrementAndGet() == 0) {
                    throw new IOException("stopped");
                }
            }
        };
    }
}
