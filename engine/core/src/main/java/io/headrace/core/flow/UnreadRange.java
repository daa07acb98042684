package io.headrace.core.flow;

/**
 * The sequences that the {@link HeadReader} has yet to read. It has a lock of its own, so that the sequencer never waits
 * for a read. Safe for any thread.
 */
final class UnreadRange {
    private long afterSeq;
    private long throughSeq;

    /** The last sequence that the sequencer has reported. Those after {@link #throughSeq} concern no follower. */
    private long durableSeq;

    private boolean isReaderAwake;

    UnreadRange(long durableSeq) {
        this.afterSeq = durableSeq;
        this.throughSeq = durableSeq;
        this.durableSeq = durableSeq;
    }

    /** Notes a sync, and returns whether the reader must be woken. */
    synchronized boolean extend(long newDurableSeq, boolean isWanted) {
        boolean mustWake = isWanted && widen(Long.MAX_VALUE, newDurableSeq);
        durableSeq = newDurableSeq;
        return mustWake;
    }

    /** Adds sequences that may have been passed already, and returns whether the reader must be woken. */
    synchronized boolean include(long after, long through) {
        return after < through && widen(after, through);
    }

    /** Nothing up to this sequence is left to read. */
    synchronized long settledSeq() {
        return afterSeq < throughSeq ? afterSeq : Math.max(afterSeq, durableSeq);
    }

    synchronized long throughSeq() {
        return throughSeq;
    }

    synchronized void markRead(long seq) {
        afterSeq = seq;
    }

    /** Returns whether there is nothing to read. If so, the next sequences that are added wake the reader. */
    synchronized boolean restIfEmpty() {
        isReaderAwake = afterSeq < throughSeq;
        return !isReaderAwake;
    }

    private boolean widen(long after, long through) {
        afterSeq = Math.min(settledSeq(), after);
        throughSeq = Math.max(throughSeq, through);
        boolean wasAwake = isReaderAwake;
        isReaderAwake = true;
        return !wasAwake;
    }
}
