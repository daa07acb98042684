package io.headrace.storage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.journal.Journal;
import io.headrace.core.journal.Urgency;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.io.Disk;
import io.headrace.kit.Io;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shares out the last of a disk. Senders are refused while some is still free, flows may go on into the {@link
 * Reserve}, and a write that finds no room all the same is repeated until there is. One thread calls it, apart from
 * {@link #isFull} and {@link #giveUp}.
 */
final class Space {
    /** With more than this free, there is no call for a reserve yet. */
    private static final long PLENTY_BYTES = 4L << 30;

    /** The reserve and the room kept free are each at most this share of a small file system. */
    private static final int SHARE_OF_DISK = 8;

    /** A small commit may need this much, for the zeros that are written ahead of it. */
    static final long STEP_BYTES = 320 << 10;

    private static final long RETRY_NANOS = MILLISECONDS.toNanos(20);

    /** Asking the file system takes microseconds, which a run of tiny commits should not each pay. */
    private static final long UNCHECKED_BYTES = 1 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(Space.class);

    private final Path root;
    private final Disk disk;
    private final Reserve reserve;
    private final long marginBytes;

    /** What a new segment and its checkpoint take, which the reserve holds on top of its margin. */
    private long rollBytes;

    private long freeBytes;
    private long admittedBytes;
    private long refusedBytes;

    /** Whether a write has failed since the reserve was last whole. Under a quota, that is the only sign there is. */
    private boolean struck;

    private volatile boolean full;
    private volatile boolean patient;

    Space(DataFolder data, ByteSize margin, Disk disk) throws IOException {
        this.root = data.root();
        this.disk = disk;
        this.reserve = new Reserve(data.reserve(), disk);
        this.marginBytes = marginOf(data, margin);
        this.freeBytes = disk.freeBytes(root);
    }

    /** The free space below which senders are refused. */
    static long marginOf(DataFolder data, ByteSize setting) {
        return Math.min(setting.bytes(), data.root().toFile().getTotalSpace() / SHARE_OF_DISK);
    }

    boolean isFull() {
        return full;
    }

    /** From now on a write waits for room. Until then it fails, since a start should not hang. */
    void bePatient() {
        patient = true;
    }

    /** Makes a write that is waiting for room fail. */
    void giveUp() {
        patient = false;
    }

    void setRollBytes(long bytes) {
        rollBytes = bytes;
    }

    /** Looks at the disk again, fills the reserve if it can, and lets senders back in once there is room. */
    void review() throws IOException {
        freeBytes = disk.freeBytes(root);
        admittedBytes = 0;
        long missing = marginBytes + rollBytes - reserve.bytes();
        boolean isWhole = missing <= 0 || (!struck && freeBytes > PLENTY_BYTES + missing);
        if (!isWhole && freeBytes - missing >= marginBytes) {
            isWhole = tryToFill();
        }
        struck &= !isWhole;
        // More must come free than was lacking, or every other request would be refused.
        long needed = full ? marginBytes + Math.min(refusedBytes, marginBytes) + marginBytes / 4 : marginBytes;
        setFull(!isWhole || freeBytes < needed);
    }

    /** Takes room for a commit, or says why not. */
    @Nullable
    HeadraceException admit(int bytes, Urgency urgency) throws IOException {
        if (admittedBytes > UNCHECKED_BYTES + marginBytes) {
            freeBytes = Math.min(freeBytes, disk.freeBytes(root));
            admittedBytes = 0;
        }
        if (freeBytes - bytes < marginBytes && !full) {
            refusedBytes = bytes;
            setFull(true);
        }
        boolean admitted = switch (urgency) {
            case ANSWERED -> !full;
            case UNANSWERED -> !full || canHave(bytes, rollBytes + marginBytes / 2);
            case FLOW_RECORDS -> !full || canHave(bytes, rollBytes + marginBytes / 4);
            case FLOW_STATE -> !full || canHave(bytes, rollBytes);
        };
        if (admitted) {
            freeBytes -= bytes;
            admittedBytes += bytes;
        }
        return admitted ? null : Journal.full();
    }

    /** Whether a new segment could start without leaving too little for the one after a restart. */
    boolean mayRoll() {
        return !full || canHave(rollBytes, rollBytes);
    }

    /** Runs a write of about this size. Unlike a failed sync, one that found no room can safely be repeated. */
    void insist(long bytes, Io.Task attempt) throws IOException {
        while (true) {
            try {
                attempt.run();
                return;
            } catch (IOException e) {
                makeRoomAfter(e, bytes);
            }
        }
    }

    /** Returns once a write that failed is worth repeating, and otherwise throws its failure. */
    void makeRoomAfter(IOException failure, long bytes) throws IOException {
        if (!IoErrors.isOutOfSpace(failure)) {
            throw failure;
        }
        struck = true;
        freeBytes = 0;
        setFull(true);
        if (!reserve.release(bytes + STEP_BYTES)) {
            if (!patient) {
                throw new IOException(
                        "The disk that holds " + root + " is full. Free some space, and start again.", failure);
            }
            LockSupport.parkNanos(RETRY_NANOS);
        }
    }

    private boolean canHave(long bytes, long toLeave) {
        return Math.max(0, freeBytes) + reserve.bytes() - bytes >= toLeave;
    }

    private boolean tryToFill() throws IOException {
        try {
            reserve.growTo(marginBytes + rollBytes);
            freeBytes = disk.freeBytes(root);
            return true;
        } catch (IOException e) {
            if (!IoErrors.isOutOfSpace(e)) {
                throw e;
            }
            struck = true;
            return false;
        }
    }

    private void setFull(boolean isFull) {
        if (isFull && !full) {
            LOG.error(
                    "{}: {} Senders are refused until then.",
                    root,
                    Journal.full().getMessage());
        } else if (full && !isFull) {
            refusedBytes = 0;
            LOG.info("{}: there is room again, and senders are served.", root);
        }
        full = isFull;
    }
}
