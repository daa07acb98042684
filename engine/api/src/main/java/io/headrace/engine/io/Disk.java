package io.headrace.engine.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The calls that decide what survives a crash. Tests override them to fail, stall or stop at exact points. */
public class Disk {
    /** The JDK copies heap bytes to an off-heap buffer of their size, which each thread then keeps. */
    private static final int HEAP_WRITE_BYTES = 512 << 10;

    private static final Executor BACKGROUND = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "headrace-flow-sync");
        thread.setDaemon(true);
        return thread;
    });

    /** Writes all the bytes at this offset. */
    public void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
        int end = bytes.limit();
        int mostBytes = bytes.isDirect() ? Integer.MAX_VALUE : HEAP_WRITE_BYTES;
        for (long at = offset; bytes.position() < end; ) {
            at += file.write(bytes.limit(bytes.position() + Math.min(end - bytes.position(), mostBytes)), at);
        }
    }

    /** Puts the file's bytes and length on disk. */
    public void sync(FileChannel file, Path path) throws IOException {
        file.force(false);
    }

    /** Puts the folder's entries on disk. */
    public void syncFolder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    /** Gives a file another name in one step. */
    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The bytes that this user can still write to the file system that holds a folder. */
    public long freeBytes(Path folder) {
        return folder.toFile().getUsableSpace();
    }

    /** Runs syncs side by side, so that the file system can serve them with one commit of its own. */
    public void inBackground(Runnable syncs) {
        BACKGROUND.execute(syncs);
    }

    /** Makes a folder, and any missing above it, to last. */
    public final void createFolder(Path folder, FileAttribute<?>... rights) throws IOException {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createFolder(parent, rights);
            Files.createDirectories(folder, rights);
        }
        // Also if it was there: whoever made it may have failed or died before this.
        if (parent != null && Files.isWritable(parent) && Files.isReadable(parent)) {
            syncFolder(parent);
        }
    }

    /** Writes a file from its start. Closing the stream leaves the file open. */
    public final OutputStream streamTo(FileChannel file) {
        return new OutputStream() {
            private long offset;

            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                Disk.this.write(file, ByteBuffer.wrap(bytes, start, length), offset);
                offset += length;
            }
        };
    }

    /** What to put in a file. */
    @FunctionalInterface
    public interface Content {
        void writeTo(FileChannel file) throws IOException;
    }

    /** Gives a file new content, so that a crash leaves either the old or the new. */
    public final void replace(Path path, Content content, FileAttribute<?>... rights) throws IOException {
        Path temporary = path.resolveSibling(path.getFileName() + ".tmp");
        try (FileChannel file = FileChannel.open(
                temporary,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING),
                rights)) {
            content.writeTo(file);
            sync(file, temporary);
        }
        rename(temporary, path);
        syncFolder(requireNonNull(path.toAbsolutePath().getParent()));
    }
}
