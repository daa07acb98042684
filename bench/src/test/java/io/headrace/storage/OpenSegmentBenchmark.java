package io.headrace.storage;

import io.headrace.bench.Workload;
import io.headrace.core.block.Block;
import io.headrace.core.block.BlockWriter;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitBuilder;
import io.headrace.core.memory.BufferPool;
import io.headrace.engine.io.Disk;
import io.headrace.engine.record.PayloadKind;
import io.headrace.kit.record.HeaderMapWriter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.agrona.IoUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The time to write one block to the open segment and sync it, round Chronicle's appender and through it. Every way writes
 * the same checksummed blocks and makes the same sync call. Opening, closing and checking a segment are not timed.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 1)
@Fork(2)
public class OpenSegmentBenchmark {
    /** The default of {@code journal.segmentBytes}, which also bounds the disk that the benchmark takes. */
    private static final long SEGMENT_BYTES = 256 << 20;

    /** How a block gets into the file. */
    public enum Way {
        /** As the server writes the open segment: through the file, with many blocks in an excerpt. */
        FILE,
        /** As the server writes a rewritten segment: an excerpt for each block, on zeros that are written ahead. */
        APPENDER,
        /** An excerpt for each block, into a sparse file. It saves writing the zeros, but a full disk would crash the JVM. */
        STOCK_APPENDER
    }

    @Param
    public Way way;

    /** Records of 250 bytes in a block: about 350 bytes, 4 KiB, 124 KiB and 1 MiB. */
    @Param({"1", "16", "500", "4000"})
    public int records;

    /** A folder on the disk to be measured. The system's temporary folder may be in memory. */
    @Param("bench/target")
    public String folder;

    private final Commit commit = new Commit();
    private Path root;
    private Segment segment;
    private BlockWriter blocks;
    private BlockWriter.BlockSink sink;
    private Closeable file;
    private long writtenBytes;

    @Setup
    public void start() throws IOException {
        byte[] json = new Workload(1, 1, 250).record(0);
        CommitBuilder builder = new CommitBuilder(new BufferPool(64 << 20));
        builder.beginBatch("orders", "http", new HeaderMapWriter());
        for (int i = 0; i < records; i++) {
            builder.add(PayloadKind.JSON, new UnsafeBuffer(json), 0, json.length);
        }
        commit.wrap(builder.finish(), 0);
        root = Files.createTempDirectory(Path.of(folder), "open-segment");
        blocks = new BlockWriter(block -> sink.append(block), 1, 0);
        open(1);
    }

    /** A sync takes far longer than JMH's bookkeeping for a call. */
    @Setup(Level.Invocation)
    public void rollIfFull() throws IOException {
        if (writtenBytes >= SEGMENT_BYTES) {
            checkAndDelete();
            open(segment.number() + 1);
        }
        writtenBytes += Block.HEADER_BYTES + commit.length();
    }

    @Benchmark
    public void appendAndSync() throws IOException {
        blocks.add(commit, 0);
        blocks.flush();
    }

    @TearDown
    public void stop() throws IOException {
        try {
            checkAndDelete();
        } finally {
            blocks.close();
            IoUtil.delete(root.toFile(), false);
        }
    }

    private void open(int number) throws IOException {
        segment = Segment.of(new DataFolder(root), number, blocks.nextSeq(), 0);
        writtenBytes = 0;
        Disk disk = new Disk();
        if (way == Way.STOCK_APPENDER) {
            StockAppender stock = new StockAppender(segment, disk);
            file = stock;
            sink = stock;
            return;
        }
        SegmentWriter.prepare(segment, disk);
        SegmentWriter writer = new SegmentWriter(segment, 0, disk);
        BlockWriter.BlockSink append = way == Way.FILE ? writer::append : writer::appendExcerpt;
        file = writer;
        sink = block -> {
            append.append(block);
            writer.sync();
        };
    }

    /** Reads the segment as recovery would, which must find every block. */
    private void checkAndDelete() throws IOException {
        file.close();
        long found = Survey.of(segment, 0).nextSeq();
        if (found != blocks.nextSeq()) {
            throw new IOException("%s reads back up to sequence %d, but %d records were written."
                    .formatted(segment.file(), found - 1, blocks.nextSeq() - 1));
        }
        IoUtil.delete(segment.folder().toFile(), false);
    }
}
