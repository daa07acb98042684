package io.headrace.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.core.block.DamageException;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.agrona.IoUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamageTest {
    private static final String FIRST = "first" + "a".repeat(200);
    private static final String MIDDLE = "middle" + "b".repeat(200);
    private static final String LAST = "last" + "c".repeat(200);

    @TempDir
    Path folder;

    @BeforeEach
    void writeThreeBlocks() throws Exception {
        try (Rig rig = new Rig(folder, new Disk())) {
            rig.store(FIRST);
            rig.store(MIDDLE, "beside it");
            rig.storeWithKey("key", LAST);
        }
    }

    @Test
    void aFlippedBitInAnOldBlockNamesItsRangeAndCostsNothingElse() throws Exception {
        Rig.overwrite(folder, MIDDLE, new byte[] {'m' ^ 1});
        Files.delete(folder.resolve("durable")); // The next block's own record of what was durable is enough.

        try (Rig rig = new Rig(folder, new Disk())) {
            assertThat(rig.store("next")).isEqualTo(5);
        }
        assertThatThrownBy(() -> Rig.read(folder)).hasMessageContaining("Sequences 2 to 3 are damaged");
        assertThat(Rig.read(folder, "to", "1")).containsExactly(FIRST);
        assertThat(Rig.read(folder, "after", "3")).containsExactly(LAST, "next");
        assertThat(Verification.of(FolderReader.open(folder)).damage())
                .singleElement()
                .extracting(Verification.Damage::range)
                .isEqualTo(new LostRanges.Range(2, 3));
    }

    @Test
    void aTornLastBlockThatWasNeverKnownDurableIsSetAside() throws Exception {
        Rig.overwrite(folder, LAST, new byte[100]);
        Files.delete(folder.resolve("durable"));
        assertThat(FolderReader.open(folder).tailBytes()).isGreaterThan(200);

        try (Rig rig = new Rig(folder, new Disk())) {
            assertThat(rig.storeWithKey("key", "retried").firstSeq()).isEqualTo(4);
        }
        assertThat(Rig.read(folder)).containsExactly(FIRST, MIDDLE, "beside it", "retried");
        assertThat(FolderReader.open(folder).setAside())
                .singleElement()
                .satisfies(
                        kept -> assertThat(Files.readString(kept, ISO_8859_1)).contains("c".repeat(100)));
    }

    @Test
    void aDamagedLastBlockThatWasAcknowledgedKeepsItsSequence() throws Exception {
        Rig.overwrite(folder, LAST, new byte[] {0});

        try (Rig rig = new Rig(folder, new Disk())) {
            assertThat(rig.store("next")).isEqualTo(5);
        }
        assertThatThrownBy(() -> Rig.read(folder)).hasMessageContaining("Sequences 4 to 4 are damaged");
    }

    @Test
    void everyFlippedByteIsEitherHarmlessOrReported() throws Exception {
        Path file = Rig.segments(folder).get(0).file();
        byte[] sound = Files.readAllBytes(file);
        int start = new String(sound, ISO_8859_1).indexOf("HRB\n");
        int reported = 0;
        for (int at = start - 8; at < start + 900; at += 3) {
            byte[] flipped = sound.clone();
            flipped[at] ^= 0x10;
            Files.write(file, flipped);
            try {
                assertThat(Rig.read(folder)).containsExactly(FIRST, MIDDLE, "beside it", LAST);
            } catch (DamageException e) {
                reported++;
            }
        }
        assertThat(reported).isGreaterThan(280);
    }

    @Test
    void aMissingSegmentIsNamedRatherThanSkipped() throws Exception {
        for (String text : List.of("second segment", "third segment")) {
            try (Rig rig = new Rig(folder, new Disk())) {
                rig.store(text);
            }
        }
        IoUtil.delete(Rig.segments(folder).get(1).folder().toFile(), false);

        assertThatThrownBy(() -> Rig.read(folder)).hasMessageContaining("Sequences 5 to 5");
    }

    @Test
    void anEmptyNewestFileAndADamagedCheckpointStillGiveACleanStart() throws Exception {
        new Rig(folder, new Disk()).close();
        Files.write(Rig.segments(folder).get(1).file(), new byte[0]);
        Files.writeString(folder.resolve("checkpoint"), "not a checkpoint");

        try (Rig rig = new Rig(folder, new Disk())) {
            assertThat(rig.storeWithKey("key", LAST).isRepeat()).isTrue();
            assertThat(rig.store("next")).isEqualTo(5);
        }
        assertThat(FolderReader.open(folder).setAside()).isEmpty();
    }

    @Test
    void aFolderFromANewerReleaseIsRefusedUntouched() throws IOException {
        Files.writeString(folder.resolve("identity"), "headrace-journal 3\nid x\n");
        assertThatThrownBy(() -> new Rig(folder, new Disk())).hasMessageContaining("format version 3");
        assertThat(Rig.segments(folder)).hasSize(1);
    }

    @Test
    void aDamagedRangeMayHoldRecordsOfAnyStreamAcrossRestarts() throws Exception {
        Rig.overwrite(folder, MIDDLE, new byte[] {'m' ^ 1});

        for (int start = 0; start < 2; start++) {
            try (Rig rig = new Rig(folder, new Disk())) {
                assertThat(rig.ledger.hasRecordsAfter(2, "other"::equals)).isTrue();
                assertThat(rig.ledger.hasRecordsAfter(3, "other"::equals)).isFalse();
                assertThat(rig.ledger.hasRecordsAfter(3, "s"::equals)).isTrue();
                assertThat(rig.ledger.hasRecordsAfter(4, "s"::equals)).isFalse();
            }
        }
    }
}
