package io.headrace.plugins.files;

import io.headrace.engine.io.Disk;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which sequences are on which lines of which file, so that a rewind can cut a file at a sequence. It grows by
 * about a byte a record, and drops the files that retention has passed. The manifest's version covers it.
 *
 * <p>Each entry is a file's id (8, big-endian), the length of the rest (4), a sequence, and the steps to the following
 * lines' sequences. Those are varints.
 */
final class SeqIndex {
    private static final int ENTRY_HEADER_BYTES = Long.BYTES + Integer.BYTES;

    /** What is told of each line. */
    @FunctionalInterface
    interface LineVisitor {
        void line(long fileId, long seq);
    }

    /** A smaller index is not worth rewriting. */
    private static final long LEAST_PRUNED_BYTES = 1 << 20;

    private final Path path;
    private final Disk disk;
    private long length;
    private long prunedLength;

    SeqIndex(Path path, Disk disk) {
        this.path = path;
        this.disk = disk;
    }

    long length() {
        return length;
    }

    /** Drops what the last commit does not cover. The index is shorter than that if it has been pruned since. */
    void cutTo(long committed) throws IOException {
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            length = file.size() < committed ? walk(committed, (id, varints) -> {}) : committed;
            file.truncate(length);
        }
    }

    /** Once it has doubled, keeps only the files that are open or hold a sequence from this one on. Returns whether it did. */
    boolean pruneIfDue(long firstKeptSeq, List<OpenFile> open) throws IOException {
        if (firstKeptSeq == 1 || length < Math.max(LEAST_PRUNED_BYTES, 2 * prunedLength)) {
            return false;
        }
        Set<Long> kept = open.stream().map(file -> file.file().id()).collect(Collectors.toCollection(HashSet::new));
        walk(length, (id, varints) -> {
            if (lastSeq(id, varints) >= firstKeptSeq) {
                kept.add(id);
            }
        });
        disk.replace(
                path,
                file -> walk(length, (id, varints) -> {
                    if (kept.contains(id)) {
                        ByteBuffer entry = ByteBuffer.allocate(ENTRY_HEADER_BYTES + varints.length)
                                .putLong(id)
                                .putInt(varints.length)
                                .put(varints);
                        disk.write(file, entry.flip(), file.size());
                    }
                }));
        length = Files.size(path);
        prunedLength = length;
        return true;
    }

    /** Moves the files' new sequences here, and syncs. */
    void add(List<OpenFile> files) throws IOException {
        List<OpenFile> dirty = files.stream().filter(OpenFile::isDirty).toList();
        if (dirty.isEmpty()) {
            return;
        }
        ByteBuffer entries = ByteBuffer.allocate(dirty.stream()
                .mapToInt(file -> ENTRY_HEADER_BYTES + file.seqs.length())
                .sum());
        for (OpenFile file : dirty) {
            entries.putLong(file.file().id()).putInt(file.seqs.length()).put(file.seqs.array(), 0, file.seqs.length());
            file.seqs.clear();
        }
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
            if (file.size() != length) {
                throw new FileSystemException(path.toString(), null, "something else changed this file");
            }
            disk.write(file, entries.flip(), length);
            disk.sync(file, path);
        }
        length += entries.capacity();
    }

    /** Visits the lines of some files, in order, within the first {@code committed} bytes. */
    void read(long committed, Set<Long> fileIds, LineVisitor visitor) throws IOException {
        if (!fileIds.isEmpty() && Files.exists(path)) {
            walk(committed, (id, varints) -> {
                if (fileIds.contains(id)) {
                    visitLines(id, varints, visitor);
                }
            });
        }
    }

    @FunctionalInterface
    private interface IndexEntries {
        void take(long fileId, byte[] varints) throws IOException;
    }

    /** Visits the whole entries within a length, and returns where they end. */
    private long walk(long limit, IndexEntries entries) throws IOException {
        long end = Math.min(limit, Files.size(path));
        long at = 0;
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(path)))) {
            while (end - at >= ENTRY_HEADER_BYTES) {
                long id = in.readLong();
                int bytes = in.readInt();
                if (bytes < 0 || bytes > end - at - ENTRY_HEADER_BYTES) {
                    break;
                }
                entries.take(id, in.readNBytes(bytes));
                at += ENTRY_HEADER_BYTES + bytes;
            }
        }
        return at;
    }

    private static long lastSeq(long id, byte[] varints) {
        long[] last = {0};
        visitLines(id, varints, (unused, seq) -> last[0] = seq);
        return last[0];
    }

    private static void visitLines(long id, byte[] varints, LineVisitor visitor) {
        long seq = 0;
        int shift = 0;
        for (byte part : varints) {
            seq += (long) (part & 0x7F) << shift;
            shift = part < 0 ? shift + 7 : 0;
            if (part >= 0) {
                visitor.line(id, seq);
            }
        }
    }
}
