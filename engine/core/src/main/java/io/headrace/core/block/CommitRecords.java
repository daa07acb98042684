package io.headrace.core.block;

import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Varint;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Walks the records of one commit, and is the view of the current one. For one thread. */
public final class CommitRecords implements RecordView {
    /** Hears of the removed records that {@link #next} passes. */
    @FunctionalInterface
    public interface RemovalListener {
        /** {@code isExpired} is true if retention removed the records, and false if an erase did. */
        void onRemoved(String stream, long firstSeq, long lastSeq, boolean isExpired);
    }

    private final RemovalListener removals;
    private final JournalTime time = new JournalTime();
    private final HeaderMap shared = new HeaderMap();
    private final HeaderMap own = new HeaderMap();
    private @Nullable Commit commit;
    private UnsafeBuffer bytes = new UnsafeBuffer();
    private String stream = "";
    private String source = "";
    private PayloadKind kind = PayloadKind.JSON;
    private long seq;
    private int leftInBatch;
    private int payloadOffset;
    private int payloadLength;

    /** A view that passes over removed records in silence. */
    public CommitRecords() {
        this((stream, firstSeq, lastSeq, isExpired) -> {});
    }

    public CommitRecords(RemovalListener removals) {
        this.removals = removals;
    }

    public void wrap(Commit commit, long firstSeq) {
        this.commit = commit;
        commit.rewind();
        bytes = commit.bytes();
        time.set(commit.micros());
        seq = firstSeq - 1;
        leftInBatch = 0;
    }

    /** Moves to the next record. After the last one, this view drops the commit, and {@link #seq} is the commit's last sequence. */
    public boolean next() {
        int at = payloadOffset + payloadLength;
        if (leftInBatch == 0) {
            if (commit == null || !nextBatch(commit)) {
                commit = null;
                return false;
            }
            leftInBatch = commit.batchCount();
            stream = commit.batchStream();
            source = commit.batchSource();
            at = commit.wrapBatchHeaders(shared);
            shared.stamp(seq + 1);
        }
        int tag = bytes.getByte(at++) & 0xFF;
        kind = PayloadKind.of(tag & ~Commit.HAS_HEADERS_FLAG);
        int ownLength = 0;
        if ((tag & Commit.HAS_HEADERS_FLAG) != 0) {
            ownLength = Varint.get(bytes, at);
            at += Varint.size(ownLength);
        }
        own.wrap(bytes, at, ownLength);
        payloadLength = Varint.get(bytes, at + ownLength);
        payloadOffset = at + ownLength + Varint.size(payloadLength);
        leftInBatch--;
        seq++;
        return true;
    }

    private boolean nextBatch(Commit sections) {
        while (sections.nextCounted()) {
            if (!sections.isRemoved()) {
                return true;
            }
            long firstSeq = seq + 1;
            seq += sections.batchCount();
            removals.onRemoved(sections.batchStream(), firstSeq, seq, sections.isExpired());
        }
        return false;
    }

    /** Whether the current record is the last of those that share its stream and attributes. */
    public boolean isLastInBatch() {
        return leftInBatch == 0;
    }

    /** Passes the rest of the current record's batch. Only {@link #seq} is then valid, and is that of the batch's last record. */
    public void skipBatch() {
        seq += leftInBatch;
        leftInBatch = 0;
    }

    /** Drops the commit, so that there is no next record. */
    public void clear() {
        commit = null;
        leftInBatch = 0;
    }

    @Override
    public long seq() {
        return seq;
    }

    @Override
    public String stream() {
        return stream;
    }

    @Override
    public String source() {
        return source;
    }

    @Override
    public JournalTime receivedAt() {
        return time;
    }

    @Override
    public HeaderMap sharedHeaders() {
        return shared;
    }

    @Override
    public HeaderMap ownHeaders() {
        return own;
    }

    @Override
    public PayloadKind kind() {
        return kind;
    }

    @Override
    public DirectBuffer bytes() {
        return bytes;
    }

    @Override
    public int payloadOffset() {
        return payloadOffset;
    }

    @Override
    public int payloadLength() {
        return payloadLength;
    }
}
