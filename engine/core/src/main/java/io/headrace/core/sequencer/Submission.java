package io.headrace.core.sequencer;

import io.headrace.core.journal.Urgency;
import io.headrace.engine.HeadraceException;
import org.jspecify.annotations.Nullable;

/**
 * A commit, or a claim to a position, on its way through the sequencer. A source extends this to get
 * the answer. The sequencer fills it in; the source may read it once it is settled.
 */
public abstract class Submission {
    final @Nullable Claim claim;

    @Nullable
    Publisher publisher;

    @Nullable
    HeadraceException refusal;

    long firstSeq;
    int count;
    boolean repeat;
    boolean settled;

    /** With a claim, the commit is refused once a later claim has taken that position over. */
    protected Submission(@Nullable Claim claim) {
        this.claim = claim;
    }

    /** Called on the publisher's thread when the commit is durable or refused, in the order submitted. */
    protected abstract void onSettled();

    /** The series that this commit belongs to, if its refusal must also refuse the commits that follow. */
    protected @Nullable Series series() {
        return null;
    }

    protected Urgency urgency() {
        return Urgency.ANSWERED;
    }

    /** Whether the commit waits for a sync even under {@code durability: os}. */
    protected boolean needsSync() {
        return false;
    }

    public final boolean isSettled() {
        return settled;
    }

    /** Why nothing was stored, or null if all was. */
    public final @Nullable HeadraceException refusal() {
        return refusal;
    }

    public final long firstSeq() {
        return firstSeq;
    }

    public final int count() {
        return count;
    }

    /** Whether this repeated an idempotency key, so that the answer is the first request's. */
    public final boolean isRepeat() {
        return repeat;
    }
}
