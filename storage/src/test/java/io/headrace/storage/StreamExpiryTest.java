package io.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.core.config.StreamPattern;
import io.headrace.core.journal.Holds;
import io.headrace.core.journal.RemovedException;
import io.headrace.core.journal.SteadyClock;
import io.headrace.core.replay.Replay;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.io.Disk;
import io.headrace.kit.expression.Scope;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamExpiryTest {
    private static final Holds NO_FLOWS = stretch -> List.of();

    @TempDir
    Path data;

    @TempDir
    Path backup;

    @Test
    void oneStreamGoesAndItsKeysAndSequencesStayEvenWithoutACheckpoint() throws Exception {
        try (Rig rig = rig(Map.of("debug.*", age(10)))) {
            storeMixed(rig, 3);
            sweep(rig, 9, NO_FLOWS);
            assertThat(Rig.read(data)).hasSize(6);
            sweep(rig, 11, NO_FLOWS);
        }
        Files.delete(data.resolve("checkpoint"));
        try (Rig rig = rig(Map.of())) {
            assertThat(Rig.read(data)).containsExactly("2", "4", "6");
            assertThat(rig.storeWithKey("key3", "again").firstSeq()).isEqualTo(3);
            assertThat(rig.store("7")).isEqualTo(7);
            assertThat(Verification.of(rig.journal.reader()))
                    .returns(4L, Verification::records)
                    .returns(List.of(), Verification::damage);
            assertThat(rig.journal.reader().count(1, 6))
                    .containsEntry("orders", 3L)
                    .doesNotContainEntry("debug.a", 2L);
        }
    }

    @ParameterizedTest(name = "with a damaged list of expired streams: {0}")
    @ValueSource(booleans = {false, true})
    void aReadThatStartsInARemovedRangeIsRefusedOnlyIfItWantsThatStream(boolean isDamaged) throws Exception {
        try (Rig rig = rig(Map.of("debug.*", age(10)))) {
            storeMixed(rig, 3);
            sweep(rig, 11, NO_FLOWS);
        }
        if (isDamaged) {
            Files.writeString(data.resolve("expired"), "{");
        }
        for (String from : List.of("5", Rig.START.toString())) {
            assertThatThrownBy(() -> Rig.read(data, "from", from))
                    .isInstanceOf(RemovedException.class)
                    .hasMessageContaining("'debug.a' up to sequence 5");
        }
        assertThat(Rig.read(data, "from", "6")).containsExactly("6");
        assertThat(Rig.read(data, "from", "1", "stream", "orders")).containsExactly("2", "4", "6");
        assertThat(Rig.read(data, "stream", "debug.a")).isEmpty();
    }

    @Test
    void aReaderThatTheExpiryOvertakesFails() throws Exception {
        try (Rig rig = rig(Map.of("debug.*", age(10)))) {
            storeMixed(rig, 3);
            ReplayQuery query = ReplayQuery.parse(Map.of("stream", "debug.a"), "", Rig.START, Scope.REMOTE);
            try (Replay slow = new Replay(rig.journal.reader(), query, null, OutputStream.nullOutputStream())) {
                sweep(rig, 11, NO_FLOWS);
                assertThatThrownBy(() -> slow.run(() -> true)).isInstanceOf(RemovedException.class);
            }
        }
    }

    @Test
    void theMostSpecificPatternCanKeepAStreamLongerThanTheJournal() throws Exception {
        try (Rig rig = rig(Map.of("*", age(5), "ord*", age(100)), "retain.age", "20s")) {
            storeMixed(rig, 2);
            sweep(rig, 50, NO_FLOWS);
            assertThat(Rig.read(data)).containsExactly("2", "4");
            sweep(rig, 101, NO_FLOWS);
            assertThat(rig.journal.reader().firstSeq()).isEqualTo(5);
        }
    }

    @Test
    void aStreamOverItsSizeLosesOnlyItsOldestRecords() throws Exception {
        JournalSettings.Retain size = new JournalSettings.Retain(new ByteSize(70_000), null);
        try (Rig rig = rig(Map.of("s", size), "compression", "none")) {
            for (int i = 1; i <= 6; i++) {
                rig.store(i + "0".repeat(20_000));
            }
            sweep(rig, 0, NO_FLOWS);
            assertThat(Rig.read(data)).map(value -> value.charAt(0)).containsExactly('4', '5', '6');
        }
    }

    @Test
    void aFlowHoldsBackOnlyTheStreamThatItReads() throws Exception {
        Holds readsOrders = new Holds() {
            @Override
            public List<String> release(Stretch stretch) {
                return List.of("f");
            }

            @Override
            public List<String> release(String stream, Stretch stretch) {
                return stream.equals("orders") ? List.of("f") : List.of();
            }
        };
        try (Rig rig = rig(Map.of(), "retain.age", "20s")) {
            storeMixed(rig, 2);
            assertThat(sweep(rig, 21, readsOrders).heldBy()).containsExactly("f");
            assertThat(Rig.read(data)).containsExactly("2", "4");
        }
    }

    @Test
    void aBackupKeepsAnExpiredStreamUntilItIsPruned() throws Exception {
        try (Rig rig = rig(Map.of("debug.*", age(10)))) {
            storeMixed(rig, 2);
            Backup.take(data, backup, false, new Disk());
            sweep(rig, 11, NO_FLOWS);
        }
        Backup.take(data, backup, false, new Disk());
        assertThat(Rig.read(backup, "from", "1")).containsExactly("1", "2", "3", "4");
        Backup.take(data, backup, true, new Disk());
        assertThat(Rig.read(backup)).containsExactly("2", "4");
        assertThatThrownBy(() -> Rig.read(backup, "from", "1")).isInstanceOf(RemovedException.class);
    }

    @Test
    void aBackupOfTheOpenSegmentKeepsItsRecordsWhenTheyExpireAndNamesTheStreamThatItMissed() throws Exception {
        try (Rig rig = rig(Map.of("s", age(10)), "segmentBytes", "1MiB")) {
            rig.store("1");
            rig.store("2");
            Backup.take(data, backup, false, new Disk());
            rig.store("3");
            rig.stream = "other";
            rig.store("4");
        }
        try (Rig rig = rig(Map.of("s", age(10)))) {
            sweep(rig, 11, NO_FLOWS);
        }
        assertThat(Rig.read(data)).containsExactly("4");

        assertThat(Backup.take(data, backup, false, new Disk()).missedStreams()).containsExactly("s");
        assertThat(Backup.take(data, backup, false, new Disk()))
                .returns(0L, Backup.BackupResult::copiedBytes)
                .returns(List.of(), Backup.BackupResult::missedStreams);
        assertThat(Rig.read(backup)).containsExactly("1", "2", "4");
        assertThat(Rig.read(backup, "stream", "s")).containsExactly("1", "2");
        Backup.take(data, backup, true, new Disk());
        assertThat(Rig.read(backup)).containsExactly("4");
    }

    private Rig rig(Map<String, JournalSettings.Retain> streams, String... settings) throws IOException {
        Map<StreamPattern, StreamSettings> parsed = new HashMap<>();
        streams.forEach(
                (pattern, retain) -> parsed.put(StreamPattern.parse(pattern), new StreamSettings(retain, null, null)));
        return new Rig(
                data,
                new Disk(),
                parsed,
                Stream.concat(Stream.of("segmentBytes", "1KiB"), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private static JournalSettings.Retain age(int seconds) {
        return new JournalSettings.Retain(null, Duration.ofSeconds(seconds));
    }

    /** Odd sequences are of one stream and even ones of another. Each gets a segment of its own, since a file's header takes over 1 KiB. */
    private static void storeMixed(Rig rig, int pairs) throws Exception {
        for (int i = 1; i <= 2 * pairs; i++) {
            rig.stream = i % 2 == 1 ? "debug.a" : "orders";
            rig.storeWithKey("key" + i, "" + i);
        }
    }

    private static Retention sweep(Rig rig, int seconds, Holds holds) throws IOException {
        Retention retention = rig.journal.retention();
        for (int round = 0; round < 2; round++) {
            rig.rewrite();
            retention.sweep(holds, new SteadyClock(() -> Rig.START.plusSeconds(seconds), () -> 0));
        }
        return retention;
    }
}
