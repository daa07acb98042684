package io.headrace.core.journal;

import io.headrace.core.block.BlockWriter;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The writing side of the journal. One thread calls it. After any exception it must not be used again. */
public interface Journal extends BlockWriter.BlockSink {
    /**
     * Where writing resumes.
     *
     * @param nextSeq the sequence of the next record; all before it are durable
     * @param micros the latest time in the journal, which new records must not go below
     */
    record ResumePoint(long nextSeq, long micros) {}

    /** The refusal for lack of room. */
    static HeadraceException full() {
        return new HeadraceException(
                ErrorCode.NO_SPACE,
                "The journal's disk is full. Free some space, or let journal.retain remove more; writing then resumes by itself.");
    }

    ResumePoint start();

    /** Looks at how much room the disk has. It is called before each group, and about once a second between them. */
    void reviewRoom() throws IOException;

    /** Reserves disk space for a commit of this size. Returns the refusal if there is none, or else null. */
    @Nullable
    HeadraceException admit(int bytes, Urgency urgency) throws IOException;

    /** Preallocates space for this many bytes of blocks without waiting. If it returns true, appending them will not wait. */
    boolean tryMakeRoom(int bytes) throws IOException;

    /** Puts every appended block on disk, and only then lets readers see up to {@code lastSeq}. */
    void sync(long lastSeq) throws IOException;

    /** Lets readers outside Headrace see the latest blocks. It is called about once a second, or more often. */
    default void tick(long nowMicros) {}

    /** Whether the open segment has reached its size or age. */
    boolean isRollDue(long nowMicros);

    /** Starts a new segment and checkpoints the state. Everything appended must have been synced. */
    void roll(long nextSeq, long nowMicros) throws IOException;
}
