package io.headrace.compare;

import io.headrace.bench.Run;
import io.headrace.bench.Workload;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.HdrHistogram.Histogram;

/** A limit: the same bytes written and synced with no network, each group as large as the connections allow. */
final class SyncedWrites {
    /** A small group overwrites blocks that the file has, which is the cheapest sync there is. */
    private static final int FILE_BYTES = 32 << 20;

    private static final int PAGE_BYTES = 4096;

    private SyncedWrites() {}

    static Run.RunResult run(Path folder, Workload work, ComparisonPlan plan) throws IOException {
        ByteBuffer group = ByteBuffer.allocateDirect(work.connections() * work.batch() * work.recordBytes());
        while (group.hasRemaining()) {
            group.put(work.record(0));
        }
        Disk disk = new Disk();
        Path path = folder.resolve("synced-writes");
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            ByteBuffer page = ByteBuffer.allocateDirect(PAGE_BYTES);
            for (int at = 0; at < FILE_BYTES; at += PAGE_BYTES) {
                disk.write(file, page.clear(), at);
            }
            disk.sync(file, path);
            Histogram micros = new Histogram(3);
            long started = System.nanoTime();
            long now = started;
            long groups = 0;
            while (now - started < plan.duration().toNanos() && groups * group.capacity() < plan.maxBytes()) {
                long before = now;
                disk.write(file, group.clear(), groups++ % (FILE_BYTES / group.capacity()) * group.capacity());
                disk.sync(file, path);
                now = System.nanoTime();
                micros.recordValue((now - before) / 1000);
            }
            return new Run.RunResult(
                    List.of(groups * work.connections() * work.batch()), (now - started) / 1e9, micros);
        } finally {
            Files.deleteIfExists(path);
        }
    }
}
