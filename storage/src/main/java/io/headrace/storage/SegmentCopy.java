package io.headrace.storage;

import io.headrace.core.block.DamageException;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.IoUtil;

/**
 * Brings a backup's copy of one segment up to date.
 *
 * @param nextSeq where the next segment starts
 */
record SegmentCopy(Segment segment, long nextSeq, DataFolder to, Disk disk) {
    /** Copies what lies between the end of the last backup and that of this one, or a newer edition. Returns the bytes copied. */
    long update(DurableMark before, DurableMark mark) throws IOException {
        Segment copy = segment.in(to.journal().resolve(segment.name()));
        boolean wasWhole = segment.number() < Segment.numberOf(before.place());
        try (SegmentFile in = SegmentFile.open(segment)) {
            if (!wasWhole && (in != null || Files.exists(segment.folder()))) {
                // Even without a file, its name says where the journal had got to.
                disk.createFolder(copy.folder(), OwnerOnly.FOLDER);
            }
            if (in == null || !Files.exists(copy.folder())) {
                return 0;
            }
            if (in.edition() > copy.edition()) {
                return replace(in, copy, wasWhole);
            }
            if (copy.edition() > 0) {
                disk.syncFolder(copy.folder()); // The backup that moved it in may have been cut off.
                SegmentFile.removeEarlier(copy, disk);
                return 0;
            }
            return wasWhole ? 0 : append(in.channel(), copy, offsetOf(before), offsetOf(mark));
        }
    }

    private long offsetOf(DurableMark mark) {
        return Math.max(0, mark.place() - segment.place(0));
    }

    private long append(FileChannel in, Segment copy, long start, long limit) throws IOException {
        long copied = copyRange(in, copy.file(0), start, limit);
        disk.syncFolder(copy.folder());
        return copied;
    }

    /** An edition that has been damaged since it was written does not replace a whole copy. */
    private long replace(SegmentFile in, Segment copy, boolean wasWhole) throws IOException {
        Segment aside = segment.in(to.rewriting());
        IoUtil.delete(aside.folder().toFile(), true);
        try {
            disk.createFolder(aside.folder(), OwnerOnly.FOLDER);
            long copied = copyRange(in.channel(), aside.file(in.edition()), 0, Long.MAX_VALUE);
            if (!wasWhole || isSound(aside)) {
                SegmentIndex index = SegmentIndex.read(segment, in.edition());
                byte[] stored = index == null ? new byte[0] : index.stored();
                SegmentFile.install(aside.file(in.edition()), stored, copy, in.edition(), disk);
                disk.syncFolder(copy.folder());
            }
            return copied;
        } finally {
            IoUtil.delete(aside.folder().toFile(), true);
        }
    }

    private long copyRange(FileChannel in, Path file, long start, long limit) throws IOException {
        try (FileChannel out = OwnerOnly.open(file)) {
            long kept = Math.min(start, out.size());
            long copied = Transfer.copy(in, kept, Math.min(limit, in.size()), disk, out.truncate(kept), kept);
            disk.sync(out, file);
            return copied;
        }
    }

    private boolean isSound(Segment aside) throws IOException {
        try (SegmentCursor blocks = SegmentCursor.within(to, aside, nextSeq)) {
            while (blocks.next() != null) {
                // Reading a block checks it.
            }
            return true;
        } catch (DamageException damage) {
            return false;
        }
    }
}
