package io.headrace.engine.format;

import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.io.DirectBufferInputStream;

/** The bytes that a {@link Decoder} reads: a file, a request body or a message. */
public interface Content {
    /** Opens the bytes from their start. */
    InputStream stream() throws IOException;

    /**
     * Opens the bytes for a format that must seek. Unless they are a file or in memory, they are first copied to a
     * temporary file.
     */
    default SeekableByteChannel channel() throws IOException {
        FileChannel copy = FileChannel.open(
                Files.createTempFile("headrace", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        try (InputStream in = stream()) {
            in.transferTo(Channels.newOutputStream(copy));
            return copy;
        } catch (IOException | RuntimeException e) {
            copy.close();
            throw e;
        }
    }

    /** A good size for a read buffer, which is small for a small input. */
    default int bufferBytes() {
        return 256 << 10;
    }

    static Content of(Path file) {
        return new Content() {
            @Override
            public InputStream stream() throws IOException {
                return Files.newInputStream(file);
            }

            @Override
            public SeekableByteChannel channel() throws IOException {
                return Files.newByteChannel(file);
            }

            @Override
            public String toString() {
                return file.toString();
            }
        };
    }

    static Content of(DirectBuffer bytes, int start, int end) {
        return new Content() {
            @Override
            public InputStream stream() {
                return new DirectBufferInputStream(bytes, start, end - start);
            }

            @Override
            public SeekableByteChannel channel() {
                return new MemoryChannel(new UnsafeBuffer(bytes, start, end - start));
            }

            @Override
            public int bufferBytes() {
                return Math.min(end - start + 1, Content.super.bufferBytes());
            }
        };
    }

    static Content of(TextBuffer bytes) {
        return of(bytes.view(), 0, bytes.length());
    }
}
