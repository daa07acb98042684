package io.headrace.storage;

import io.headrace.core.block.Block;

/** Judges whether each sound block follows on from the one before. */
final class Continuity {
    enum BlockVerdict {
        FOLLOWS,
        /** A piece of a commit whose earlier piece is lost. */
        ORPHAN,
        /** A good start, but records are missing before it. */
        AFTER_GAP
    }

    private long nextSeq;
    private int nextFragment;

    Continuity(long nextSeq) {
        this.nextSeq = nextSeq;
    }

    /** The first sequence that is not yet complete. */
    long nextSeq() {
        return nextSeq;
    }

    BlockVerdict judge(Block block) {
        if (block.fragment() == 0 && block.firstSeq() > nextSeq) {
            return BlockVerdict.AFTER_GAP;
        }
        boolean follows = block.firstSeq() == nextSeq && (block.fragment() == 0 || block.fragment() == nextFragment);
        return follows ? BlockVerdict.FOLLOWS : BlockVerdict.ORPHAN;
    }

    void accept(Block block) {
        nextSeq = block.nextSeq();
        nextFragment = block.endsCommit() ? 0 : block.fragment() + 1;
    }

    void skipTo(long seq) {
        nextSeq = seq;
        nextFragment = 0;
    }
}
