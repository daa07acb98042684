package io.headrace.storage;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockCursor;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.sequencer.Submission;
import io.headrace.engine.io.Disk;
import io.headrace.engine.record.JournalTime;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.agrona.BitUtil;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
    @TempDir
    Path folder;

    @Test
    void seeksBySequenceChangeSequenceAndTimeAcrossSegments() throws Exception {
        try (Rig rig = new Rig(folder, new Disk(), "segmentBytes", "2MiB")) {
            for (int i = 1; i <= 600; i += 2) {
                rig.now = Rig.START.plusSeconds(i);
                String padding = " ".repeat(i % 100 == 51 ? 1_200_000 : 9_000);
                rig.store(i + padding, (i + 1) + padding);
            }
        }
        assertThat(Rig.segments(folder)).hasSizeGreaterThan(5);
        for (int i = 1; i <= 600; i += 7) {
            int first = i - (i + 1) % 2;
            Instant time = Rig.START.plusSeconds(first);
            String changeSeq = new JournalTime().set(JournalTime.micros(time)).changePrefix() + "%019d".formatted(i);
            assertThat(numbers("from", "" + i, "to", "" + i)).containsExactly(i);
            assertThat(numbers("from", changeSeq, "to", changeSeq)).containsExactly(i);
            assertThat(numbers(
                            "from", time.toString(), "to", time.plusSeconds(2).toString()))
                    .containsExactly(first, first + 1);
        }
        assertThat(numbers("after", "600")).isEmpty();
    }

    @Test
    void aSeekAndARestartReadNoOlderSegment() throws Exception {
        try (Rig rig = new Rig(folder, new Disk(), "segmentBytes", "1KiB")) {
            rig.storeWithKey("old", "1");
            for (int i = 2; i <= 5; i++) {
                rig.store("" + i);
            }
        }
        for (Segment segment : Rig.segments(folder).subList(0, 3)) {
            Files.delete(segment.file());
            Files.createDirectory(segment.file()); // Any read of it now throws.
        }
        try (Rig rig = new Rig(folder, new Disk())) {
            assertThat(rig.storeWithKey("old", "1").isRepeat()).isTrue();
        }
        assertThat(numbers("from", "4")).containsExactly(4, 5);
    }

    @Test
    void aStartThatIsNoLongerKeptIsRefused() throws Exception {
        try (Rig rig = new Rig(folder, new Disk(), "segmentBytes", "1KiB")) {
            rig.store("1");
            rig.store("2");
        }
        IoUtil.delete(Rig.segments(folder).get(0).folder().toFile(), false);

        assertThatThrownBy(() -> numbers("from", "1")).hasMessageContaining("before sequence 2 are no longer kept");
        assertThat(numbers("after", "1")).containsExactly(2);
        assertThat(numbers()).containsExactly(2);
    }

    @Test
    void rollsByAgeOnlyOnceASegmentHoldsSomething() throws Exception {
        try (Rig rig = new Rig(folder, new Disk(), "segmentAge", "1h")) {
            rig.store("1");
            rig.now = Rig.START.plusSeconds(3599);
            rig.sequencer.doWork();
            assertThat(Rig.segments(folder)).hasSize(1);
            for (int hours = 1; hours <= 3; hours++) {
                rig.now = Rig.START.plusSeconds(3600L * hours);
                rig.sequencer.doWork();
                assertThat(Rig.segments(folder)).hasSize(2);
            }
        }
    }

    @Test
    void timeHoldsStillWhenTheClockStepsBackEvenAcrossARestart() throws Exception {
        try (Rig rig = new Rig(folder, new Disk())) {
            rig.now = Rig.START.plusSeconds(60);
            rig.store("1");
            rig.now = Rig.START;
            rig.store("2");
        }
        try (Rig rig = new Rig(folder, new Disk())) {
            rig.store("3");
        }
        assertThat(Rig.read(folder, "values", "false"))
                .hasSize(3)
                .allMatch(line -> line.contains("\"receivedAt\":\"2026-12-25T09:01:00.000000Z\""));
    }

    @Test
    void readersWaitForTheSyncEvenWhenSendersDoNot() throws Exception {
        AtomicBoolean failing = new AtomicBoolean();
        Disk disk = new Disk() {
            @Override
            public void sync(FileChannel file, Path path) throws IOException {
                if (failing.get()) {
                    throw new IOException("no sync");
                }
            }
        };
        try (Rig rig = new Rig(folder, disk, "durability", "os")) {
            rig.store("1");
            rig.sequencer.sync();
            failing.set(true);
            CompletableFuture<Submission> answer = rig.submit(null, "2");
            assertThatThrownBy(() -> {
                        rig.sequencer.doWork();
                        rig.sequencer.sync();
                    })
                    .hasMessage("no sync");

            assertThat(answer.get(10, SECONDS).firstSeq()).isEqualTo(2);
            assertThat(Rig.read(rig.journal.reader())).containsExactly("1");
        }
    }

    @Test
    void theRealSyncReachesTheFile() throws IOException {
        Path path = folder.resolve("file");
        FileChannel closed = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        closed.close();
        assertThatThrownBy(() -> new Disk().sync(closed, path)).isInstanceOf(ClosedChannelException.class);
    }

    @Test
    void chronicleReadsTheBlocksAsExcerpts() throws Exception {
        try (Rig rig = new Rig(folder, new Disk())) {
            for (int i = 0; i < 600; i++) {
                rig.store("x".repeat(13 * i));
            }
        }
        long seq = 0;
        int excerpts = 0;
        try (ChronicleQueue queue = SingleChronicleQueueBuilder.binary(
                        Rig.segments(folder).get(0).folder())
                .timeProvider(() -> 0)
                .build()) {
            ExcerptTailer tailer = queue.createTailer();
            for (boolean more = true; more; ) {
                try (DocumentContext excerpt = tailer.readingDocument()) {
                    more = excerpt.isPresent();
                    if (more) {
                        excerpts++;
                        byte[] bytes = excerpt.wire().bytes().toByteArray();
                        Block block = new Block(ByteBuffer.wrap(bytes));
                        for (int at = 0;
                                at < bytes.length;
                                at = BitUtil.align(at + block.length(), SegmentScanner.ALIGNMENT)) {
                            assertThat(block.at(at).matchesChecksum()).isTrue();
                            assertThat(block.firstSeq()).isEqualTo(++seq);
                        }
                    }
                }
            }
        }
        assertThat(seq).isEqualTo(600);
        assertThat(excerpts).isEqualTo(3);
    }

    private List<Integer> numbers(String... options) throws IOException {
        return Rig.read(folder, options).stream()
                .map(line -> Integer.valueOf(line.strip()))
                .toList();
    }

    @Test
    void aCursorOpenedWhileASegmentIsBeingMadeReadsIt(@TempDir Path data) throws Exception {
        List<BlockCursor> cursors = new ArrayList<>();
        AtomicReference<Rig> running = new AtomicReference<>();
        Disk disk = new Disk() {
            @Override
            public void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
                if (running.get() != null
                        && cursors.isEmpty()
                        && Rig.segments(data).size() == 2) {
                    cursors.add(running.get().journal.reader().openAt(JournalBound.afterSeq(1)));
                }
                super.write(file, bytes, offset);
            }
        };
        try (Rig rig = new Rig(data, disk, "segmentBytes", "1KiB")) {
            running.set(rig);
            rig.store("1");
            rig.store("2");
            try (BlockCursor cursor = cursors.get(0)) {
                assertThat(cursor.next().firstSeq()).isEqualTo(2);
            }
        }
    }
}
