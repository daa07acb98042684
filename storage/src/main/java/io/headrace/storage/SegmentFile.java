package io.headrace.storage;

import io.headrace.engine.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One edition of a segment, open for reading, and the steps by which an edition replaces the one before. */
record SegmentFile(int edition, FileChannel channel) implements Closeable {
    /** Opens the highest edition, even while a rewrite replaces it. Returns null if the segment has no file. */
    static @Nullable SegmentFile open(Segment segment) throws IOException {
        for (int tried = -1, edition = segment.edition(); edition > tried; edition = segment.edition()) {
            try {
                return new SegmentFile(edition, FileChannel.open(segment.file(edition), StandardOpenOption.READ));
            } catch (NoSuchFileException replacedOrMissing) {
                tried = edition;
            }
        }
        return null;
    }

    /** Makes a synced file the highest edition of a segment in {@code data}. */
    static void install(
            Path file, @Nullable SegmentIndex index, DataFolder data, Segment segment, int edition, Disk disk)
            throws IOException {
        if (index != null) {
            ExpiredFile.add(index, data, disk);
            disk.replace(
                    segment.index(edition), out -> disk.write(out, ByteBuffer.wrap(index.stored()), 0), OwnerOnly.FILE);
        } else {
            Files.deleteIfExists(segment.index(edition)); // An attempt that was cut off may have left one.
        }
        disk.rename(file, segment.file(edition));
        removeEarlier(segment, disk);
    }

    /** Deletes the editions before the highest, once that one's name is on disk. */
    static void removeEarlier(Segment segment, Disk disk) throws IOException {
        int highest = segment.edition();
        List<Path> earlier;
        try (Stream<Path> files = Files.list(segment.folder())) {
            earlier = files.filter(file -> {
                        int edition = Segment.editionOf(file.getFileName().toString());
                        return (edition >= 0 && edition < highest)
                                || (highest > 0 && file.equals(segment.chronicleMetadata()));
                    })
                    .toList();
        }
        if (!earlier.isEmpty()) {
            disk.syncFolder(segment.folder());
            for (Path file : earlier) {
                Files.delete(file);
            }
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
