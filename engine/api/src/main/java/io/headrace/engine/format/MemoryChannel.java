package io.headrace.engine.format;

import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import org.agrona.DirectBuffer;

/** Bytes in memory, for reading as if they were a file. */
final class MemoryChannel implements SeekableByteChannel {
    private final DirectBuffer bytes;
    private long position;

    MemoryChannel(DirectBuffer bytes) {
        this.bytes = bytes;
    }

    @Override
    public int read(ByteBuffer into) {
        if (position >= size()) {
            return -1;
        }
        int count = (int) Math.min(into.remaining(), size() - position);
        bytes.getBytes((int) position, into, count);
        position += count;
        return count;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public SeekableByteChannel position(long next) {
        position = next;
        return this;
    }

    @Override
    public long size() {
        return bytes.capacity();
    }

    @Override
    public int write(ByteBuffer from) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() {}
}
