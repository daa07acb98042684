package io.headrace.bench;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockWriter;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.memory.BufferPool;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;

/** A 500-record commit into a checksummed block and out again, per record. */
public class BlockBenchmark extends Suite {
    private final CommitBuilder builder = new CommitBuilder(new BufferPool(64 << 20));
    private final Commit commit = new Commit();
    private final CommitRecords records = new CommitRecords();
    private Block block;
    private final BlockWriter writer = new BlockWriter(
            full -> {
                full.seal(0);
                block = full;
            },
            1,
            0);

    @Setup
    public void makeOneBlock() throws IOException {
        encode();
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public Block encode() throws IOException {
        writer.add(commit.wrap(fill(builder, BATCH).finish(), 0), 0);
        writer.flush();
        builder.clear();
        return block;
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public int decode() {
        int bytes = block.matchesChecksum() ? 0 : -1;
        for (records.wrap(commit.wrap(block.bytes(), block.bodyOffset()), 1); records.next(); ) {
            bytes += records.payloadLength();
        }
        return bytes;
    }
}
