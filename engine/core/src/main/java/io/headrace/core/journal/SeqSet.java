package io.headrace.core.journal;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.stream.LongStream;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A set of sequences, which takes about two bytes for each at most. For one thread at a time. */
public final class SeqSet {
    private final Roaring64NavigableMap seqs = new Roaring64NavigableMap();

    static SeqSet read(DataInput in) throws IOException {
        SeqSet set = new SeqSet();
        set.seqs.deserializePortable(in);
        return set;
    }

    void write(DataOutput out) throws IOException {
        seqs.runOptimize();
        seqs.serializePortable(out);
    }

    public void add(long seq) {
        seqs.addLong(seq);
    }

    public boolean contains(long seq) {
        return seqs.contains(seq);
    }

    /** Whether the set has a sequence in this range, both ends included. */
    public boolean intersects(long firstSeq, long lastSeq) {
        return !isEmpty() && seqs.rankLong(lastSeq) > seqs.rankLong(firstSeq - 1);
    }

    public boolean isEmpty() {
        return seqs.isEmpty();
    }

    public long size() {
        return seqs.getLongCardinality();
    }

    /** The highest sequence, or 0 if the set is empty. */
    public long last() {
        return isEmpty() ? 0 : seqs.last();
    }

    /** The sequences, lowest first. */
    public LongStream stream() {
        return seqs.stream();
    }
}
