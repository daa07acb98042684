package io.headrace.storage;

import io.headrace.core.block.Block;
import io.headrace.core.config.StreamPattern;
import io.headrace.core.journal.JournalState;
import io.headrace.core.journal.JournalStore;
import io.headrace.core.journal.Urgency;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Disk;
import io.headrace.engine.record.JournalTime;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The journal of a running server. It owns the data folder until it is closed. */
public final class ChronicleJournal implements JournalStore {
    private final DataFolder data;
    private final JournalSettings settings;
    private final Disk disk;
    private final FolderLock lock;
    private final Space space;
    private final Checkpointer checkpoints;
    private final MarkFile marks;
    private final FolderReader reader;
    private final Rewriter rewriter;
    private final SegmentEraser eraser;

    private final RetentionLimits limits;

    final OpenSegment head;

    private final ResumePoint start;
    private final long storedMicros;
    private SegmentWriter writer;

    private ChronicleJournal(
            DataFolder data,
            JournalSettings settings,
            Map<StreamPattern, StreamSettings> streams,
            Disk disk,
            JournalState state,
            FolderLock lock,
            long nowMicros)
            throws IOException {
        this.data = data;
        this.settings = settings;
        this.disk = disk;
        this.lock = lock;

        this.limits = new RetentionLimits(settings.retain(), streams);
        this.space = new Space(data, settings.reserve(), disk);
        space.insist(0, () -> data.createId(disk));
        String id = data.readId();
        OwnerOnly.tighten(data);
        space.insist(0, () -> MarkFile.create(data, disk));
        this.marks = MarkFile.forWriting(data);
        this.reader = new FolderReader(data, id, marks::read, 0);
        this.rewriter = new Rewriter(data, settings, disk, marks::read);
        this.head = new OpenSegment(marks::read, state);
        this.eraser = new SegmentEraser(data, disk, rewriter, head, space);
        this.checkpoints = new Checkpointer(data, disk, state, space);

        Recovery recovery = new Recovery(data, disk, space);
        List<Segment> segments = data.segments();
        DurableMark marked = marks.read();
        if (segments.isEmpty()) {
            storedMicros = nowMicros;
            start = new ResumePoint(marked.seq() + 1, nowMicros);
            writer = begin(1, start.nextSeq(), start.micros(), false);
        } else {
            Survey last = recovery.sealLast(segments.get(segments.size() - 1), marked);
            recovery.rebuild(state, segments, last);
            storedMicros = Recovery.latestMicros(segments, last, nowMicros);
            start = new ResumePoint(last.nextSeq(), Math.max(storedMicros, nowMicros));
            writer = begin(last.segment().number() + 1, start.nextSeq(), start.micros(), false);
            if (last.isEmpty()) {
                recovery.removeEmpty(last.segment());
            }
        }
        space.insist(0, () -> data.upgrade(disk));
        space.bePatient();
        lock.endRecovery();
    }

    /** Locks the folder, making it if need be, recovers the journal into {@code state} and starts a segment. */
    public static ChronicleJournal open(
            Path folder,
            JournalSettings settings,
            Map<StreamPattern, StreamSettings> streams,
            Disk disk,
            JournalState state,
            InstantSource clock)
            throws IOException {
        DataFolder data = new DataFolder(folder);
        if (BackupMark.read(data) != null) {
            throw new HeadraceException(
                    ErrorCode.BACKUP_REFUSED,
                    folder
                            + " is a backup, or a restore that was cut off. Run 'headrace restore BACKUP --data DIR', and serve DIR.");
        }
        disk.createFolder(folder, OwnerOnly.FOLDER);
        FolderLock lock = FolderLock.acquire(data);
        try {
            return new ChronicleJournal(
                    data, settings, streams, disk, state, lock, JournalTime.micros(clock.instant()));
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public String id() {
        return reader.id();
    }

    @Override
    public Extent extent() throws IOException {
        return reader.extent();
    }

    @Override
    public @Nullable Pruner pruner() {
        return limits.isOn() ? retention() : null;
    }

    @Override
    public Rewriter rewriter() {
        return rewriter;
    }

    @Override
    public Eraser eraser() {
        return eraser;
    }

    @Override
    public FolderReader reader() {
        return reader;
    }

    /** The one way to remove this journal's old segments. Call it once. */
    public Retention retention() {
        return new Retention(data, limits, disk, head, rewriter);
    }

    @Override
    public long storedMicros() {
        return storedMicros;
    }

    @Override
    public boolean isFull() {
        return space.isFull();
    }

    @Override
    public void stopWaiting() {
        space.giveUp();
    }

    @Override
    public ResumePoint start() {
        return start;
    }

    @Override
    public void reviewRoom() throws IOException {
        checkpoints.requireSound();
        space.review();
    }

    @Override
    public @Nullable HeadraceException admit(int bytes, Urgency urgency) throws IOException {
        return space.admit(bytes, urgency);
    }

    @Override
    public void append(Block block) throws IOException {
        while (true) {
            try {
                writer.append(block);
                return;
            } catch (IOException e) {
                space.makeRoomAfter(e, block.length());
            }
        }
    }

    @Override
    public boolean tryMakeRoom(int bytes) throws IOException {
        if (space.isFull()) {
            return false;
        }
        try {
            writer.zeroAhead(bytes);
            return true;
        } catch (IOException e) {
            if (IoErrors.isOutOfSpace(e)) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void sync(long lastSeq) throws IOException {
        writer.sync();
        marks.publish(lastSeq, writer.segment().place(writer.end()));
    }

    @Override
    public void tick(long nowMicros) {
        writer.endOldExcerpt(nowMicros);
    }

    @Override
    public boolean isRollDue(long nowMicros) {
        boolean isDue = writer.end() >= settings.rollBytes(checkpoints.bytes())
                || checkpoints.hasFailed()
                || (writer.end() > 0 && head.isRollRequested(writer.segment().number()))
                || (writer.end() > 0 && nowMicros - writer.segment().micros() >= settings.rollMicros());
        return isDue && !checkpoints.isWriting() && space.mayRoll();
    }

    @Override
    public void roll(long nextSeq, long nowMicros) throws IOException {
        writer.finish();
        writer = begin(writer.segment().number() + 1, nextSeq, nowMicros, true);
    }

    /** Releases the folder. It syncs nothing, so it is safe after a failure. */
    @Override
    public void close() throws IOException {
        eraser.close();
        try (lock;
                rewriter) {
            checkpoints.await();
            writer.close();
        }
    }

    private SegmentWriter begin(int number, long firstSeq, long micros, boolean isRoll) throws IOException {
        Segment segment = Segment.of(data, number, firstSeq, micros);
        space.insist(SegmentWriter.OPENING_BYTES, () -> SegmentWriter.prepare(segment, disk));
        SegmentWriter next = new SegmentWriter(segment, 0, disk);
        try {
            checkpoints.write(segment, isRoll);
        } catch (IOException | RuntimeException e) {
            next.close();
            throw e;
        }
        space.setRollBytes(SegmentWriter.OPENING_BYTES + Space.STEP_BYTES + checkpoints.bytes());
        marks.publish(firstSeq - 1, segment.place(0));
        return next;
    }
}
