package io.headrace.plugins.files;

import io.headrace.engine.format.Content;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.io.Disk;
import io.headrace.kit.Io;
import io.headrace.kit.IoErrors;
import io.headrace.kit.LargeRecordTurn;
import io.headrace.kit.format.SpoolFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes the files of formats that can only be written whole. Each is made under a temporary name, and synced. */
record Finisher(Path root, Disk disk) {
    private static final int BUFFER_BYTES = 256 << 10;

    /** Returns the length of the file that it made of this one's spool. */
    long finish(OutputFile file) throws IOException {
        return make(file, out -> {
            try (LargeRecordTurn turn = new LargeRecordTurn()) {
                writer(file).finish(new SpoolFile(Content.of(file.temporary(root)), turn::takeFor), out);
            }
        });
    }

    /** The same for the first records of a finished file. */
    long copyFirst(long records, long total, OutputFile file) throws IOException {
        return make(file, out -> {
            Content whole = Codec.contentOf(file.finished(root), Long.MAX_VALUE);
            writer(file).copyFirst(records, total, whole, out);
        });
    }

    private static FormatType.Writable<?> writer(OutputFile file) {
        return file.name().format().writer();
    }

    private long make(OutputFile file, Io.Consumer<OutputStream> content) throws IOException {
        Path path = file.whole(root);
        try (FileChannel channel = Store.create(path)) {
            try (OutputStream out = new BufferedOutputStream(
                    Codec.of(file.name().extension()).open(disk.streamTo(channel)), BUFFER_BYTES)) {
                content.accept(out);
            }
            disk.sync(channel, path);
            return channel.size();
        } catch (IOException e) {
            Files.deleteIfExists(path); // On a full disk, half a file would keep the room that the next try needs.
            throw e instanceof FileSystemException ? e : new IOException(path + ": " + IoErrors.describe(e), e);
        }
    }
}
