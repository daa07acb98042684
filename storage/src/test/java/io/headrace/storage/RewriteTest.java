package io.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockCursor;
import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalBound;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RewriteTest {
    @TempDir
    Path data;

    @TempDir
    Path backup;

    @TempDir
    Path restored;

    private final Random random = new Random(1);
    private final List<String> stored = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "none"})
    void recordsTimesAndKeysAreTheSameAfterwardsFromEveryStart(String compression) throws Exception {
        try (Rig rig = new Rig(data, new Disk(), "segmentBytes", "2MiB", "compression", compression)) {
            for (int i = 0; i < 60; i++) {
                rig.now = rig.now.plusSeconds(1);
                store(rig, i == 20 ? 2_500_000 : 100_000);
            }
            List<String> whole = Rig.read(data, "values", "false");
            long before = rig.journal.extent().bytes();

            rig.rewrite();

            assertThat(editions()).containsExactly(1, 1, 0);
            assertThat(Rig.read(data, "values", "false").equals(whole)).isTrue();
            assertThat((double) rig.journal.extent().bytes() / before)
                    .isBetween(compression.equals("zstd") ? 0.1 : 0.99, compression.equals("zstd") ? 0.6 : 1.01);
        }
        for (int i = 0; i < 60; i++) {
            String time = Rig.START.plusSeconds(i + 1).toString();
            assertThat(Rig.read(data, "from", "" + (i + 1), "limit", "1")).containsExactly(stored.get(i));
            assertThat(Rig.read(data, "from", time, "limit", "1")).containsExactly(stored.get(i));
        }
        Files.delete(data.resolve("checkpoint"));
        try (Rig rig = new Rig(data, new Disk())) {
            assertThat(rig.storeWithKey("key0", "again").isRepeat()).isTrue();
        }
    }

    @Test
    void aRareStreamIsReadWithoutTheBlocksOfOthersAndWithoutItsIndexAllTheSame() throws Exception {
        try (Rig rig = new Rig(data, new Disk())) {
            for (int i = 0; i < 40; i++) {
                rig.stream = i % 13 == 5 ? "rare" : "common";
                store(rig, i == 18 ? 1_500_000 : 200_000);
            }
        }
        rewrite();
        List<String> rare = List.of(stored.get(5), stored.get(18), stored.get(31));
        assertThat(firstSeqsOfBlocks("rare")).containsExactly(6L, 19L, 19L, 32L);
        assertThat(Rig.read(data, "stream", "rare")).isEqualTo(rare);
        assertThat(Rig.read(data, "stream", "rare", "from", "7")).isEqualTo(rare.subList(1, 3));

        flipByte(first().index(1), 0.5);
        assertThat(firstSeqsOfBlocks("rare")).hasSize(41);
        assertThat(Rig.read(data, "stream", "rare")).isEqualTo(rare);

        rewrite();
        assertThat(firstSeqsOfBlocks("rare")).hasSize(4);
        assertThat(first().folder().toFile().list()).containsOnly("19700103F.cq4", "19700103F.index");
    }

    @Test
    void aReaderThatHoldsTheOldEditionReadsOnAndSoDoesOneWithAnOldMark() throws Exception {
        try (Rig rig = new Rig(data, new Disk(), "segmentBytes", "1MiB")) {
            store(rig, 300_000);
            DurableMark old = rig.journal.reader().mark();
            try (BlockCursor slow = rig.journal.reader().openAt(JournalBound.START)) {
                assertThat(slow.next().firstSeq()).isEqualTo(1);
                for (int i = 2; i <= 10; i++) {
                    store(rig, 300_000);
                }
                rig.rewrite();
                for (int i = 2; i <= 10; i++) {
                    assertThat(slow.next().firstSeq()).isEqualTo(i);
                }
            }
            assertThat(Rig.read(new FolderReader(new DataFolder(data), "id", () -> old, 0)))
                    .containsExactly(stored.get(0));
        }
    }

    @Test
    void aDamagedSegmentStaysAsItIsEvenAfterARepair() throws Exception {
        storeAndStop(10);
        new Rig(data, new Disk()).close();
        flipByte(first().file(), 0.5);
        byte[] damaged = Files.readAllBytes(first().file());
        rewrite();
        Repair.of(data, Verification.of(FolderReader.open(data)).damage(), new Disk());
        rewrite();

        assertThat(first().file(0)).hasBinaryContent(damaged);
        assertThat(Rig.read(data)).hasSize(9);
    }

    @Test
    void aFlippedByteInARewrittenSegmentCostsOneBlockAndIsReportedToItsReaders() throws Exception {
        storeAndStop(10);
        rewrite();
        flipByte(first().file(), 0.55);

        List<Verification.Damage> damage =
                Verification.of(FolderReader.open(data)).damage();

        assertThat(damage).map(Verification.Damage::range).containsExactly(new LostRanges.Range(6, 6));
        assertThatThrownBy(() -> Rig.read(data, "stream", "s")).isInstanceOf(DamageException.class);
        assertThat(Rig.read(data, "stream", "s", "to", "5")).hasSize(5);
        Repair.of(data, damage, new Disk());
        assertThat(Rig.read(data, "stream", "s")).hasSize(9);
    }

    @Test
    void aCopyThatDoesNotReadBackNeverReplacesTheSegment() throws Exception {
        storeAndStop(3);
        Disk lying = new Disk() {
            @Override
            public void sync(FileChannel file, Path path) throws IOException {
                if (path.getParent().endsWith("rewriting") && file.size() < 1 << 20) {
                    flipByte(path, 0.5);
                }
            }
        };
        try (Rig rig = new Rig(data, lying)) {
            assertThatThrownBy(rig::rewrite).hasMessageContaining("does not read back");
        }
        assertThat(first().edition()).isZero();
        assertThat(data.resolve("journal/rewriting")).doesNotExist();
        assertThat(Rig.read(data)).isEqualTo(stored);
    }

    @Test
    void anOldEditionThatComesBackIsNotReadAndIsDeleted() throws Exception {
        storeAndStop(3);
        rewrite();
        Files.writeString(first().file(0), "old");

        assertThat(Rig.read(data)).isEqualTo(stored);
        rewrite();
        assertThat(first().file(0)).doesNotExist();
    }

    @Test
    void aBackupTakesEachNewEditionOnceAndCanBeRestoredWhereverItIsCutOff() throws Exception {
        for (int call = 1; call < 80; call += 2) {
            Path from = data.resolve("" + call);
            Path to = backup.resolve("" + call);
            try (Rig rig = new Rig(from, new Disk(), "segmentBytes", "1KiB")) {
                rig.store("1");
                Backup.take(from, to, false, new Disk());
                rig.store("2".repeat(2000));
                rig.store("3");
                rig.rewrite();
            }
            boolean isFinished = tryBackup(from, to, call);

            Backup.restore(to, restored.resolve("" + call), new Disk());
            try (Rig rig = new Rig(restored.resolve("" + call), new Disk())) {
                rig.store("new");
                assertThat(Rig.read(rig.journal.reader())).startsWith("1").endsWith("new");
            }
            assertThat(Backup.take(from, to, false, new Disk()).damage()).isEmpty();
            assertThat(Backup.take(from, to, false, new Disk()).copiedBytes()).isZero();
            assertThat(Rig.read(to)).containsExactly("1", "2".repeat(2000), "3");
            assertThat(Rig.segments(to).get(0).folder().toFile().list())
                    .containsOnly("19700102F.cq4", "19700102F.index");
            if (isFinished) {
                assertThat(call).isGreaterThan(10);
                return;
            }
        }
        throw new AssertionError("No backup finished.");
    }

    @Test
    void aDamagedEditionDoesNotReplaceASoundCopyInABackup() throws Exception {
        storeAndStop(3);
        new Rig(data, new Disk()).close();
        Backup.take(data, backup, false, new Disk());
        rewrite();
        flipByte(first().file(), 0.5);

        Backup.take(data, backup, false, new Disk());

        assertThat(Rig.read(backup)).isEqualTo(stored);
    }

    @Test
    void aStockTailerFindsOneBlockInEachExcerpt() throws Exception {
        storeAndStop(3);
        rewrite();
        List<Long> firstSeqs = new ArrayList<>();
        try (ChronicleQueue queue = SingleChronicleQueueBuilder.binary(first().folder())
                        .rollCycle(RollCycles.FAST_DAILY)
                        .build();
                ExcerptTailer tailer = queue.createTailer()) {
            while (tailer.readBytes(excerpt -> {
                Block block = new Block(ByteBuffer.wrap(excerpt.toByteArray()));
                assertThat(block.matchesChecksum()).isTrue();
                assertThat(block.version()).isEqualTo(Block.COMPRESSED_VERSION);
                firstSeqs.add(block.firstSeq());
            })) {
                // The reader above does the work.
            }
        }
        assertThat(firstSeqs).containsExactly(1L, 2L, 3L);
    }

    @Test
    void chronicleReadsAnEditionFromAnyRunAndDamageToItsFramingCostsNothing() throws Exception {
        storeAndStop(5);
        rewrite();
        SegmentIndex index = SegmentIndex.read(first());
        ByteBuffer memory = ByteBuffer.allocateDirect(Block.MAX_BYTES);
        try (ExcerptReader excerpts = new ExcerptReader(first(), 1, index)) {
            for (long seq : new long[] {3, 1, 2}) {
                long offset = index.runAt(JournalBound.atSeq(seq)).offset();
                assertThat(excerpts.read(offset, memory)).isEqualTo(offset);
                assertThat(new Block(memory).firstSeq()).isEqualTo(seq);
            }
        }
        byte[] sound = Files.readAllBytes(first().file());
        int framing = (int) index.runAt(JournalBound.atSeq(4)).offset() - Integer.BYTES;
        for (int at : new int[] {0, 3, 20, 100, 300, framing, framing + 2, framing + 3}) {
            for (int bit : new int[] {0x01, 0x40, 0x80}) {
                byte[] damaged = sound.clone();
                damaged[at] ^= (byte) bit;
                Files.write(first().file(), damaged);
                assertThat(Rig.read(data).equals(stored))
                        .as("byte %d, bit %d", at, bit)
                        .isTrue();
            }
        }
    }

    /** Stores a string of random words, which compresses about as a log does. */
    private void store(Rig rig, int length) throws Exception {
        String text = IntStream.range(0, length / 10)
                .mapToObj(i -> "word-" + (1000 + random.nextInt(50)))
                .collect(Collectors.joining(" ", "\"", "\""));
        rig.storeWithKey("key" + stored.size(), text);
        stored.add(text);
    }

    private void storeAndStop(int records) throws Exception {
        try (Rig rig = new Rig(data, new Disk())) {
            for (int i = 0; i < records; i++) {
                store(rig, 200_000);
            }
        }
    }

    private void rewrite() throws IOException {
        try (Rig rig = new Rig(data, new Disk())) {
            rig.rewrite();
        }
    }

    private Segment first() throws IOException {
        return Rig.segments(data).get(0);
    }

    private List<Integer> editions() throws IOException {
        List<Integer> editions = new ArrayList<>();
        for (Segment segment : Rig.segments(data)) {
            editions.add(segment.edition());
        }
        return editions;
    }

    private List<Long> firstSeqsOfBlocks(String stream) throws IOException {
        List<Long> found = new ArrayList<>();
        try (BlockCursor blocks = FolderReader.open(data).openAt(JournalBound.START, stream::equals)) {
            for (Block block = blocks.next(); block != null; block = blocks.next()) {
                found.add(block.firstSeq());
            }
        }
        return found;
    }

    private static boolean tryBackup(Path from, Path to, int failingCall) {
        try {
            Backup.take(from, to, false, RetentionStepsTest.failing(new AtomicInteger(failingCall)));
            return true;
        } catch (IOException cutOff) {
            assertThat(cutOff).hasMessage("stopped");
            return false;
        }
    }

    private static void flipByte(Path file, double share) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[(int) (bytes.length * share)] ^= 1;
        Files.write(file, bytes);
    }
}
