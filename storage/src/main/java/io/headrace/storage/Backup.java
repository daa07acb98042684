package io.headrace.storage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.core.journal.ExpiredStreams;
import io.headrace.core.journal.JournalBound;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Disk;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.agrona.IoUtil;

/**
 * Copies a journal's durable part to another folder, whether or not a server is writing it. A later copy appends to
 * an earlier one, and takes each segment's newer edition in place of the old. A copy that is cut off is finished by repeating it.
 */
public final class Backup {
    /**
     * What a copy did.
     *
     * @param missed sequences that retention removed before any backup had them
     * @param damage what cannot be read of the records that it copied
     * @param missedStreams the streams that lost records to retention since the last backup, before any backup had them
     * @param hasPendingErase whether the copy may hold records that an unfinished erase is removing
     * @param hasUnexamined whether the backup, after an erase, holds records that the journal had lost before it could examine them
     */
    public record BackupResult(
            long firstSeq,
            long lastSeq,
            long copiedBytes,
            List<LostRanges.Range> missed,
            List<LostRanges.Range> damage,
            List<String> missedStreams,
            boolean hasPendingErase,
            boolean hasUnexamined) {}

    private final DataFolder from;
    private final DataFolder to;
    private final Disk disk;
    private final FolderReader source;
    private long copiedBytes;

    private Backup(Path from, Path to, Disk disk) throws IOException {
        this.from = new DataFolder(from);
        this.to = new DataFolder(to);
        this.disk = disk;
        this.source = FolderReader.open(from);
    }

    /** With {@code prune}, the backup drops the segments that the journal no longer has. */
    public static BackupResult take(Path data, Path backup, boolean prune, Disk disk) throws IOException {
        if (backup.toAbsolutePath().normalize().startsWith(data.toAbsolutePath().normalize())) {
            throw refusal(
                    backup
                            + " is in the data folder, and would be lost with it. Name a folder elsewhere, best on another disk.");
        }
        return new Backup(data, backup, disk).run(prune, false);
    }

    /** Fills a folder that holds no journal. No server starts on it until that is done. */
    public static BackupResult restore(Path backup, Path data, Disk disk) throws IOException {
        BackupMark mark = BackupMark.read(new DataFolder(backup));
        if (mark == null || !mark.isFinished()) {
            throw refusal(backup + " is not a finished backup. Name a folder that 'headrace backup' has written.");
        }
        BackupMark there = BackupMark.read(new DataFolder(data));
        if (there != null && there.isFinished()) {
            throw refusal(data + " is itself a backup. Name an empty folder with --data.");
        }
        return new Backup(backup, data, disk).run(false, true);
    }

    private BackupResult run(boolean prune, boolean restoring) throws IOException {
        requireOursOrEmpty();
        disk.createFolder(to.root(), OwnerOnly.FOLDER);
        try (FolderLock lock = FolderLock.acquire(to)) {
            OwnerOnly.tighten(to);
            BackupMark before =
                    requireNonNullElse(BackupMark.read(to), new BackupMark(source.id(), DurableMark.NOTHING, 0));
            requireSameHistory(before);
            before.write(to, disk);
            boolean hasNewErasure = copyErasures();
            // Before the mark is read, so that the copy has every record that a snapshot holds.
            copiedBytes += new StateCopy(from.root(), to.root(), disk).run();
            DurableMark mark = copy(before.mark(), prune);
            if (prune) {
                prune();
            }
            BackupResult result = check(before, mark, hasNewErasure && outlivesJournal());
            erase();
            if (restoring) {
                Files.delete(to.backupMark());
                disk.syncFolder(to.root());
            } else {
                long soundSeq = result.damage().isEmpty()
                        ? mark.seq()
                        : result.damage().get(0).firstSeq() - 1;
                new BackupMark(source.id(), mark, soundSeq).write(to, disk);
            }
            return result;
        } catch (IOException e) {
            throw IoErrors.isOutOfSpace(e)
                    ? new IOException(
                            "The disk that holds " + to.root() + " is full. Free some space, and run this again.", e)
                    : e;
        }
    }

    private void requireOursOrEmpty() throws IOException {
        if (!Files.isDirectory(to.root()) || BackupMark.read(to) != null) {
            return;
        }
        try (Stream<Path> entries = Files.list(to.root())) {
            if (entries.anyMatch(entry -> !entry.getFileName().toString().matches("lost\\+found|lock|backup\\.tmp"))) {
                throw refusal(to.root()
                        + " is not empty, and nothing is written over. Move it away, or name another folder.");
            }
        }
    }

    /** A journal that was restored to an earlier point gives the same sequences to other records. */
    private void requireSameHistory(BackupMark before) throws IOException {
        boolean same = before.journal().equals(source.id()) && before.mark().seq() <= source.durableSeq();
        List<Segment> segments = from.segments();
        List<Segment> copied = to.segments();
        for (int i = 0; i < copied.size(); i++) {
            long lastSeq = i + 1 < copied.size()
                    ? copied.get(i + 1).firstSeq() - 1
                    : before.mark().seq();
            same &= lastSeq < copied.get(i).firstSeq() || isContinued(copied.get(i), lastSeq, segments);
        }
        if (!same) {
            throw refusal(
                    to.root() + " holds records that " + from.root()
                            + " never had: it is of another journal, or from before a restore. Keep it, and name a new folder.");
        }
    }

    /** Whether the journal has this segment through that sequence, or retention has removed it. */
    private static boolean isContinued(Segment ours, long lastSeq, List<Segment> segments) {
        Optional<Segment> holder = segments.stream()
                .filter(segment -> segment.firstSeq() <= lastSeq)
                .reduce((first, second) -> second);
        return holder.isEmpty() || holder.get().name().equals(ours.name());
    }

    /** Call it before reading the mark, so that no erasure names a sequence that the copy lacks. Returns whether any is new. */
    private boolean copyErasures() throws IOException {
        List<ErasureFile> known = ErasureFile.all(to);
        boolean hasNew = false;
        for (ErasureFile file : ErasureFile.all(from)) {
            if (!file.isPending() && !known.contains(file.finishedIn(to))) {
                file.finishedIn(to).write(file.read(), disk);
                hasNew = true;
            }
        }
        return hasNew;
    }

    /** Takes erased records out of the copies that the journal no longer has, or that keep expired records. */
    private void erase() throws IOException {
        if (ErasureFile.all(to).isEmpty()) {
            return;
        }
        for (ClosedSegment closed : to.closedSegments()) {
            Removals removals = Removals.of(to, closed, SegmentIndex.read(closed.segment()), Set.of());
            if (!removals.isEmpty()) {
                try (SegmentRewrite rewrite = new SegmentRewrite(to, disk, closed, true, removals)) {
                    rewrite.run();
                }
            }
        }
        SegmentEraser.deleteOtherCopies(to, disk);
    }

    /** Whether the copy holds records that retention has removed from the journal. */
    private boolean outlivesJournal() throws IOException {
        long firstInSource = source.firstSeq();
        ExpiredStreams expired = source.expired();
        for (Segment segment : to.segments()) {
            SegmentIndex index = SegmentIndex.read(segment);
            boolean hasExpired = index == null
                    ? expired.byStream().values().stream().anyMatch(last -> last.seq() >= segment.firstSeq())
                    : index.parts().stream()
                            .anyMatch(part -> part.hasRecords() && part.lastSeq() <= expired.seqOf(part.stream()));
            if (hasExpired || segment.firstSeq() < firstInSource) {
                return true;
            }
        }
        return false;
    }

    private DurableMark copy(DurableMark before, boolean prune) throws IOException {
        // The checkpoint is read first, so that it stands for nothing past the mark.
        byte[] checkpoint = CheckpointFile.soundBytes(from);
        DurableMark mark = source.mark();
        int checkpointed = checkpoint.length == 0 ? 0 : CheckpointFile.segmentOf(checkpoint);
        int last = Math.max(Segment.numberOf(mark.place()), checkpointed);
        List<Segment> segments = from.segments();
        for (Segment ours : to.segments()) { // Empty when it was copied, and dropped by a restart since.
            if (ours.firstSeq() > before.seq()
                    && segments.stream().noneMatch(segment -> segment.name().equals(ours.name()))) {
                IoUtil.delete(ours.folder().toFile(), false);
            }
        }
        to.writeId(source.id(), disk); // First, so that an earlier release never meets a rewritten segment.
        for (int i = 0; i < segments.size() && segments.get(i).number() <= last; i++) {
            long nextSeq = i + 1 < segments.size() ? segments.get(i + 1).firstSeq() : mark.seq() + 1;
            copiedBytes += new SegmentCopy(from, segments.get(i), nextSeq, to, prune, disk).update(before, mark);
        }
        if (to.segments().stream().noneMatch(segment -> segment.number() >= Segment.numberOf(mark.place()))) {
            throw refusal("Retention removed records faster than they could be copied. Run this again.");
        }
        for (Path path : checkpoint.length == 0 ? List.<Path>of() : List.of(to.checkpoint(), to.spareCheckpoint())) {
            disk.replace(path, file -> disk.write(file, ByteBuffer.wrap(checkpoint), 0), OwnerOnly.FILE);
        }
        MarkFile.store(to, disk, mark);
        return mark;
    }

    /** The oldest go first, so that what is left has no gap. */
    private void prune() throws IOException {
        int first = from.segments().get(0).number();
        List<Segment> segments = to.segments();
        for (Segment segment : segments.subList(0, segments.size() - 1)) {
            if (segment.number() < first) {
                IoUtil.delete(segment.folder().toFile(), false);
                disk.syncFolder(to.journal());
            }
        }
    }

    /** Reads back what was copied, and again from any damage that an earlier backup met. */
    private BackupResult check(BackupMark before, DurableMark mark, boolean hasUnexamined) throws IOException {
        long soundSeq = before.soundSeq();
        LostRanges lost = LostRanges.read(to)
                .with(LostRanges.read(from).ranges().stream()
                        .filter(range -> range.lastSeq() > soundSeq)
                        .toList());
        lost.write(to, disk);
        FolderReader copy = new FolderReader(to, source.id(), () -> mark, 0);
        long firstSeq = copy.firstSeq();
        long firstInSource = source.firstSeq();
        Map<Boolean, List<LostRanges.Range>> gaps =
                Verification.from(JournalBound.atSeq(Math.max(firstSeq, soundSeq + 1)), copy).damage().stream()
                        .map(Verification.Damage::range)
                        .collect(Collectors.partitioningBy(range -> range.lastSeq() < firstInSource));
        List<LostRanges.Range> missed = requireNonNull(gaps.get(true));
        lost.with(missed).write(to, disk);
        ExpiredStreams expired = copy.expired();
        List<String> missedStreams = expired.byStream().keySet().stream()
                .filter(stream -> before.isFinished()
                        && expired.seqOf(stream) > before.mark().seq())
                .toList();
        List<ErasureFile> copied = ErasureFile.all(to);
        boolean hasPendingErase =
                ErasureFile.all(from).stream().anyMatch(file -> !copied.contains(file.finishedIn(to)));
        return new BackupResult(
                firstSeq,
                mark.seq(),
                copiedBytes,
                missed,
                requireNonNull(gaps.get(false)),
                missedStreams,
                hasPendingErase,
                hasUnexamined);
    }

    private static HeadraceException refusal(String message) {
        return new HeadraceException(ErrorCode.BACKUP_REFUSED, message);
    }
}
