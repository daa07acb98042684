package io.headrace.plugins.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.io.Disk;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** A new local file, which is on disk once it is closed. Iceberg's own local files are never synced. */
record LocalFile(String location) implements OutputFile {
    private static final Disk DISK = new Disk();

    /** Keeps the location as the table spells it, which position deletes must repeat exactly. */
    private record Input(String location, InputFile file) implements InputFile {
        @Override
        public long getLength() {
            return file.getLength();
        }

        @Override
        public SeekableInputStream newStream() {
            return file.newStream();
        }

        @Override
        public boolean exists() {
            return file.exists();
        }
    }

    @Override
    public PositionOutputStream create() {
        Path path = path();
        Path folder = requireNonNull(path.getParent());
        try {
            if (!Files.isDirectory(folder)) {
                DISK.createFolder(folder);
            }
            FileChannel file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            OutputStream buffer = new BufferedOutputStream(DISK.streamTo(file), 64 << 10);
            return new PositionOutputStream() {
                private long position;

                @Override
                public long getPos() {
                    return position;
                }

                @Override
                public void write(int oneByte) throws IOException {
                    buffer.write(oneByte);
                    position++;
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    buffer.write(bytes, offset, length);
                    position += length;
                }

                @Override
                public void close() throws IOException {
                    if (file.isOpen()) {
                        try (file) {
                            buffer.flush();
                            DISK.sync(file, path);
                        }
                        DISK.syncFolder(folder);
                    }
                }
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
        delete();
        return create();
    }

    @Override
    public InputFile toInputFile() {
        return new Input(location, org.apache.iceberg.Files.localInput(path().toFile()));
    }

    void delete() {
        try {
            Files.deleteIfExists(path());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Iceberg's locations are not percent-encoded. */
    private Path path() {
        return Path.of(location.replaceFirst("^file:/*", "/"));
    }
}
