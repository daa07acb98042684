package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** What a bare client has in place of a journal: one file, which is synced at every mebibyte and on request. */
final class SyncedLog extends OutputStream {
    /** About the most that a source puts into one commit. */
    private static final int FULL_BYTES = 1 << 20;

    /** So much is written beforehand, since overwriting blocks that a file has is the cheapest way to sync a few records. */
    private static final int PREPARED_BYTES = 16 << 20;

    private static final int PAGE_BYTES = 4096;

    private final Path path = Files.createTempFile("headrace-bare", ".log");
    private final FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE);
    private final ByteBuffer pending = ByteBuffer.allocateDirect(FULL_BYTES);

    SyncedLog() throws IOException {
        for (int at = 0; at < PREPARED_BYTES; at += PAGE_BYTES) {
            file.write(pending.clear().limit(PAGE_BYTES), at);
        }
        file.force(true);
        pending.clear();
    }

    /** Adds a record as a line. */
    void add(byte[] record) throws IOException {
        write(record);
        write('\n');
    }

    /** Stores how far a target has got, as a program must if it is to resume after a crash. */
    void commitPosition(long position) throws IOException {
        add(Long.toString(position).getBytes(UTF_8));
        sync();
    }

    @Override
    public void write(int oneByte) throws IOException {
        if (!pending.put((byte) oneByte).hasRemaining()) {
            sync();
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            int part = Math.min(length - done, pending.remaining());
            done += part;
            if (!pending.put(bytes, offset + done - part, part).hasRemaining()) {
                sync();
            }
        }
    }

    void sync() throws IOException {
        if (pending.position() > 0) {
            for (pending.flip(); pending.hasRemaining(); ) {
                file.write(pending);
            }
            file.force(false);
            pending.clear();
        }
    }

    /** The lines that are synced. Nothing may be added afterwards. */
    List<String> lines() throws IOException {
        file.truncate(file.position());
        return Files.readAllLines(path);
    }

    @Override
    public void close() throws IOException {
        file.close();
        Files.delete(path);
    }
}
