package io.headrace.app.client;

import io.headrace.engine.format.Content;
import io.headrace.ingest.http.ContentEncoding;
import java.io.FileInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.function.LongConsumer;

/** A file to send, or standard input. */
public record SendInput(String name) {
    public boolean isStandardInput() {
        return name.equals("-");
    }

    /** Whether the input can be read twice, unlike a pipe. */
    public boolean isRereadable() {
        return !isStandardInput() && Files.isRegularFile(Path.of(name));
    }

    /** The size on disk, or -1 if that is unknown. */
    public long size() throws IOException {
        return isRereadable() ? Files.size(Path.of(name)) : -1;
    }

    /** Fails if the input is not there to be read. */
    public void requirePresent() throws IOException {
        if (!isStandardInput()
                && Files.readAttributes(Path.of(name), BasicFileAttributes.class)
                        .isDirectory()) {
            throw new IOException(name + " is a folder. Name the files in it.");
        }
    }

    /** The input's bytes, decompressed if need be. {@code progress} is told of each read of the raw ones. */
    public Content content(LongConsumer progress) {
        return new Content() {
            @Override
            public InputStream stream() throws IOException {
                return open(progress);
            }

            @Override
            public SeekableByteChannel channel() throws IOException {
                return isRereadable() && !name.matches("(?i).*\\.(gz|zst)")
                        ? Files.newByteChannel(Path.of(name))
                        : Content.super.channel();
            }
        };
    }

    private InputStream open(LongConsumer progress) throws IOException {
        InputStream raw = new FilterInputStream(isStandardInput() ? System.in : new FileInputStream(name)) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int read = in.read(into, offset, length);
                progress.accept(Math.max(read, 0));
                return read;
            }
        };
        try {
            PushbackInputStream peekable = new PushbackInputStream(raw, 2);
            byte[] opening = peekable.readNBytes(2);
            peekable.unread(opening);
            ContentEncoding compression =
                    opening.length < 2 ? ContentEncoding.NONE : ContentEncoding.recognize(opening[0], opening[1]);
            return compression.open(peekable);
        } catch (IOException e) {
            raw.close();
            throw e;
        }
    }

    @Override
    public String toString() {
        return isStandardInput() ? "standard input" : name;
    }
}
