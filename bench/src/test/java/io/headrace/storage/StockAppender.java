package io.headrace.storage;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockWriter;
import io.headrace.engine.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import net.openhft.posix.PosixAPI;

/** Writes each block as an excerpt of a queue with Chronicle's default sizes, and syncs it. None of Headrace's tuning applies. */
final class StockAppender implements BlockWriter.BlockSink, Closeable {
    static {
        PosixAPI.useNoOpPosixApi(); // Headrace leaves out the native libraries.
    }

    private final Segment segment;
    private final Disk disk;
    private final Path path;
    private final ChronicleQueue queue;
    private final ExcerptAppender appender;
    private final FileChannel file;

    /** A {@link BlockWriter} hands over the same memory every time. */
    private BytesStore<?, ?> memory;

    StockAppender(Segment segment, Disk disk) throws IOException {
        this.segment = segment;
        this.disk = disk;
        this.path = segment.file(0);
        queue = SingleChronicleQueueBuilder.binary(segment.folder())
                .rollCycle(RollCycles.FAST_DAILY)
                .timeProvider(() -> 0)
                .build();
        appender = queue.createAppender();
        appender.singleThreadedCheckDisabled(true); // JMH may close it on another thread.
        try (DocumentContext nothing = appender.writingDocument()) {
            nothing.rollbackOnClose(); // Has Chronicle make its file.
        }
        file = FileChannel.open(path, StandardOpenOption.WRITE);
        disk.sync(file, path);
    }

    /** Copies from one native address to another, which is Chronicle's fastest write. */
    @Override
    public void append(Block block) throws IOException {
        try (DocumentContext excerpt = appender.writingDocument()) {
            Bytes<?> bytes = excerpt.wire().bytes();
            ByteBuffer sealed = block.seal(segment.place(bytes.writePosition()));
            if (memory == null) {
                memory = BytesStore.follow(sealed.duplicate().clear());
            }
            bytes.write(memory, (long) sealed.position(), (long) sealed.remaining());
        }
        disk.sync(file, path);
    }

    @Override
    public void close() throws IOException {
        appender.close();
        queue.close();
        file.close();
    }
}
