package io.headrace.storage;

import io.headrace.core.journal.JournalState;
import io.headrace.engine.io.Disk;
import io.headrace.kit.IoErrors;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The engine's state as it stood when a segment began. Once retention has removed earlier segments nothing else has
 * their positions and keys, so from then on there is a spare.
 *
 * <p>Big-endian: version (4), the segment's number (4), the state, CRC32C of all that (4). Version 2 adds the
 * sequence of each stream's last record to the state.
 */
final class CheckpointFile {
    static final int VERSION = 2;

    private static final int BUFFER_BYTES = 64 << 10;

    private CheckpointFile() {}

    static void write(DataFolder data, Disk disk, Segment before, JournalState.Snapshot state) throws IOException {
        Disk.Content content = file -> {
            CheckedOutputStream checked = new CheckedOutputStream(disk.streamTo(file), new CRC32C());
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(checked, BUFFER_BYTES));
            out.writeInt(VERSION);
            out.writeInt(before.number());
            state.save(out);
            out.flush();
            out.writeInt((int) checked.getChecksum().getValue());
            out.flush();
        };
        disk.replace(data.checkpoint(), content, OwnerOnly.FILE);
    }

    /** Loads the state from a sound checkpoint, if there is one, and returns the segment to go on from. */
    static Optional<Segment> load(DataFolder data, List<Segment> segments, JournalState state) throws IOException {
        for (Path path : copies(data)) {
            try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ)) {
                int number = numberIfSound(file, path);
                // Its own segment is gone if that stayed empty, and then the next begins in the same state.
                Optional<Segment> next = segments.stream()
                        .filter(segment -> segment.number() >= number)
                        .findFirst();
                if (number > 0 && next.isPresent()) {
                    DataInputStream in = new DataInputStream(
                            new BufferedInputStream(Channels.newInputStream(file.position(0)), BUFFER_BYTES));
                    int version = in.readInt();
                    in.skipNBytes(Integer.BYTES);
                    boolean isExact = version > 1 && next.get().number() == number;
                    state.load(in, version, isExact ? 0 : next.get().firstSeq() - 1);
                    return next;
                }
            }
        }
        return Optional.empty();
    }

    /** Checks the checkpoint and copies it to the spare. Returns its segment's number, or 0 if it is not sound. */
    static int secure(DataFolder data, Disk disk) throws IOException {
        try (FileChannel file = FileChannel.open(data.checkpoint(), StandardOpenOption.READ)) {
            int number = numberIfSound(file, data.checkpoint());
            if (number > 0) {
                disk.syncFolder(data.root()); // Its writer may not have got that far.
                copyToSpare(file, data, disk);
            }
            return number;
        } catch (NoSuchFileException none) {
            return 0;
        }
    }

    /** A sound checkpoint whole, or no bytes. */
    static byte[] soundBytes(DataFolder data) throws IOException {
        for (Path path : copies(data)) {
            try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ)) {
                if (numberIfSound(file, path) > 0) {
                    return Channels.newInputStream(file.position(0)).readAllBytes();
                }
            }
        }
        return new byte[0];
    }

    static int segmentOf(byte[] checkpoint) {
        return ByteBuffer.wrap(checkpoint).getInt(Integer.BYTES);
    }

    private static List<Path> copies(DataFolder data) {
        return Stream.of(data.checkpoint(), data.spareCheckpoint())
                .filter(Files::isRegularFile)
                .toList();
    }

    /** A full disk must not stop retention, which is what makes room. */
    private static void copyToSpare(FileChannel file, DataFolder data, Disk disk) throws IOException {
        try {
            disk.replace(
                    data.spareCheckpoint(),
                    spare -> Transfer.copy(file, 0, file.size(), disk, spare, 0),
                    OwnerOnly.FILE);
        } catch (IOException e) {
            if (!IoErrors.isOutOfSpace(e)) {
                throw e;
            }
        }
    }

    private static int numberIfSound(FileChannel file, Path path) throws IOException {
        if (file.size() < 3 * Integer.BYTES) {
            return 0;
        }
        CheckedInputStream checked = new CheckedInputStream(Channels.newInputStream(file.position(0)), new CRC32C());
        DataInputStream in = new DataInputStream(checked);
        int version = in.readInt();
        int number = in.readInt();
        byte[] piece = new byte[BUFFER_BYTES];
        for (long left = file.size() - 3 * Integer.BYTES; left > 0; left -= piece.length) {
            in.readFully(piece, 0, (int) Math.min(left, piece.length));
        }
        int expected = (int) checked.getChecksum().getValue();
        if (in.readInt() != expected) {
            return 0;
        }
        if (version < 1 || version > VERSION) {
            throw DataFolder.tooNew(path, version);
        }
        return number;
    }
}
