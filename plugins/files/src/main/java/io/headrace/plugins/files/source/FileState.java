package io.headrace.plugins.files.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * How far one file of a directory has been read. A restart reads it again from its start and passes over that many
 * records, which works for every format and compression.
 *
 * @param checksum the CRC32C of its {@code size} bytes, which tells a file that was touched or has grown from another of its name
 * @param taken how many records, good and bad, are stored
 */
record FileState(
        String name, long inode, long size, long modified, long checksum, long taken, long errors, FilePhase phase) {
    private static final int PIECE_BYTES = 256 << 10;

    enum FilePhase {
        READING,
        WHOLE,
        /** It cannot be read to its end. It stays where it is, and is tried again if it changes. */
        BROKEN
    }

    static FileState from(StoredDocument stored) {
        return new FileState(
                stored.text("name"),
                stored.whole("inode"),
                stored.whole("size"),
                stored.whole("modified"),
                stored.whole("checksum"),
                stored.whole("taken"),
                stored.whole("errors"),
                FilePhase.valueOf(stored.text("phase")));
    }

    static FileState of(Found file, long taken, long errors) throws IOException {
        return new FileState(
                file.name(),
                file.inode(),
                file.size(),
                file.modified(),
                checksum(file, file.size()),
                taken,
                errors,
                FilePhase.READING);
    }

    /** What it is stored under. */
    static String key(String name) {
        return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
    }

    Map<String, Object> document() {
        return Documents.object(
                "name",
                name,
                "inode",
                inode,
                "size",
                size,
                "modified",
                modified,
                "checksum",
                checksum,
                "taken",
                taken,
                "errors",
                errors,
                "phase",
                phase);
    }

    FileState at(long newTaken, long newErrors, FilePhase next) {
        return new FileState(name, inode, size, modified, checksum, newTaken, newErrors, next);
    }

    boolean isUntouched(Found file) {
        return file.inode() == inode && file.size() == size && file.modified() == modified;
    }

    /** Whether the file begins with all the bytes that were read. */
    boolean isContinuedBy(Found file) throws IOException {
        return isUntouched(file) || (file.size() >= size && checksum(file, size) == checksum);
    }

    /** Whether it had ended in the middle of what is now a longer line. */
    boolean wasCutInALine(Found file) throws IOException {
        ByteBuffer around = ByteBuffer.allocate(2);
        try (FileChannel channel = FileChannel.open(file.path())) {
            return size > 0
                    && channel.read(around, size - 1) == 2
                    && "\r\n".indexOf(around.get(0)) < 0
                    && "\r\n".indexOf(around.get(1)) < 0;
        }
    }

    private static long checksum(Found file, long bytes) throws IOException {
        CRC32C crc = new CRC32C();
        ByteBuffer piece = ByteBuffer.allocate((int) Math.min(PIECE_BYTES, bytes));
        try (FileChannel channel = FileChannel.open(file.path())) {
            for (long left = bytes;
                    left > 0 && channel.read(piece.clear().limit((int) Math.min(piece.capacity(), left))) > 0;
                    left -= piece.limit()) {
                crc.update(piece.flip());
            }
        }
        return crc.getValue();
    }
}
