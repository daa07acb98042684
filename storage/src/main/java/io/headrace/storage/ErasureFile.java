package io.headrace.storage;

import io.headrace.core.journal.Erasure;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Disk;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One stored {@link Erasure}. The file stays after the erase, so that a backup can apply it to its own copies. Big-endian:
 * version (4), the erasure, CRC32C of both (4).
 *
 * @param lastSeq the last sequence that the erase changes
 * @param isPending whether the erase is yet to be finished
 */
record ErasureFile(DataFolder data, int number, long lastSeq, boolean isPending) {
    private static final int VERSION = 1;
    private static final String PENDING = ".pending";
    private static final Pattern NAME = Pattern.compile("(\\d{9})-([0-8]\\d{18})(\\.pending)?");

    /** The folder's erasures, oldest first. */
    static List<ErasureFile> all(DataFolder data) throws IOException {
        try (Stream<Path> files = Files.list(data.erasures())) {
            return files.map(file -> NAME.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> new ErasureFile(
                            data,
                            Integer.parseInt(name.group(1)),
                            Long.parseLong(name.group(2)),
                            name.group(3) != null))
                    .sorted(Comparator.comparingInt(ErasureFile::number))
                    .toList();
        } catch (NoSuchFileException none) {
            return List.of();
        }
    }

    Path path() {
        return data.erasures()
                .resolve(String.format(Locale.ROOT, "%09d-%019d%s", number, lastSeq, isPending ? PENDING : ""));
    }

    /** The same erasure, finished, in a folder. */
    ErasureFile finishedIn(DataFolder folder) {
        return new ErasureFile(folder, number, lastSeq, false);
    }

    Erasure read() throws IOException {
        byte[] stored = Files.readAllBytes(path());
        int length = stored.length - Integer.BYTES;
        if (length < Integer.BYTES || ByteBuffer.wrap(stored).getInt(length) != SegmentIndex.checksum(stored, length)) {
            throw new HeadraceException(
                    ErrorCode.JOURNAL_DAMAGED,
                    path() + " is damaged. Delete it, and repeat the erase that it stands for.");
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored));
        int version = in.readInt();
        if (version > VERSION) {
            throw DataFolder.tooNew(path(), version);
        }
        return Erasure.read(in);
    }

    void write(Erasure erasure, Disk disk) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(VERSION);
        erasure.write(out);
        out.writeInt(SegmentIndex.checksum(bytes.toByteArray(), bytes.size()));
        disk.createFolder(data.erasures(), OwnerOnly.FOLDER);
        disk.replace(path(), file -> disk.write(file, ByteBuffer.wrap(bytes.toByteArray()), 0), OwnerOnly.FILE);
    }
}
