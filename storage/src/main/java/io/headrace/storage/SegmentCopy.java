package io.headrace.storage;

import io.headrace.core.block.DamageException;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/**
 * Brings a backup's copy of one segment up to date.
 *
 * @param nextSeq where the next segment starts
 * @param prunes whether the copy loses the streams that have expired from the segment
 */
record SegmentCopy(DataFolder from, Segment segment, long nextSeq, DataFolder to, boolean prunes, Disk disk) {
    /** Copies what lies between the end of the last backup and that of this one, or a newer edition. Returns the bytes copied. */
    long update(DurableMark before, DurableMark mark) throws IOException {
        Segment copy = segment.in(to.journal().resolve(segment.name()));
        boolean wasWhole = segment.number() < Segment.numberOf(before.place()) || copy.edition() > 0;
        try (SegmentFile in = SegmentFile.open(segment)) {
            if (!wasWhole && (in != null || Files.exists(segment.folder()))) {
                // Even without a file, its name says where the journal had got to.
                disk.createFolder(copy.folder(), OwnerOnly.FOLDER);
            }
            if (in == null || !Files.exists(copy.folder())) {
                return 0;
            }
            SegmentIndex index = SegmentIndex.read(segment, in.edition());
            Set<String> expired = index == null ? Set.of() : index.expiredStreams();
            boolean keepsExpired = !prunes && !expired.isEmpty();
            if (keepsExpired && !wasWhole && before.seq() >= segment.firstSeq() && complete(copy, before.seq() + 1)) {
                return copy.bytes();
            }
            if (keepsExpired ? !wasWhole : in.edition() > copy.edition() || hasAny(expired, copy)) {
                return replace(in, index, copy, wasWhole);
            }
            if (copy.edition() > 0) {
                disk.syncFolder(copy.folder()); // The backup that moved it in may have been cut off.
                SegmentFile.removeEarlier(copy, disk);
                return 0;
            }
            return wasWhole ? 0 : append(in.channel(), copy, offsetOf(before), offsetOf(mark));
        }
    }

    private static boolean hasAny(Set<String> streams, Segment copy) throws IOException {
        SegmentIndex index = streams.isEmpty() ? null : SegmentIndex.read(copy);
        return index != null
                && index.parts().stream().anyMatch(part -> part.hasRecords() && streams.contains(part.stream()));
    }

    /** Finishes a copy that was taken while the segment was open, and keeps what has expired since. Returns false at damage. */
    private boolean complete(Segment copy, long restSeq) throws IOException {
        ClosedSegment closed = new ClosedSegment(copy, nextSeq);
        try (SegmentRewrite rewrite =
                new SegmentRewrite(to, disk, closed, true, Removals.of(to, closed, null, Set.of()))) {
            rewrite.runWith(() -> SegmentCursor.within(from, segment, nextSeq), restSeq);
            disk.syncFolder(copy.folder());
            return true;
        } catch (DamageException damage) {
            return false;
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
    private long replace(SegmentFile in, @Nullable SegmentIndex index, Segment copy, boolean wasWhole)
            throws IOException {
        Segment aside = segment.in(to.rewriting());
        IoUtil.delete(aside.folder().toFile(), true);
        try {
            disk.createFolder(aside.folder(), OwnerOnly.FOLDER);
            long copied = copyRange(in.channel(), aside.file(in.edition()), 0, Long.MAX_VALUE);
            if (!wasWhole || isSound(aside)) {
                // A backup makes editions of its own too, so its numbers can be ahead of the journal's.
                SegmentFile.install(
                        aside.file(in.edition()), index, to, copy, Math.max(in.edition(), copy.edition() + 1), disk);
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
