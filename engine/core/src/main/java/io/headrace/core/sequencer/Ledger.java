package io.headrace.core.sequencer;

import static java.util.Objects.requireNonNull;

import io.headrace.core.block.BlockCursor;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.DamageException;
import io.headrace.core.block.IdempotencyKey;
import io.headrace.core.journal.JournalState;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.kit.Io;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Predicate;

/**
 * Everything the sequencer remembers of past commits: keys, positions and streams. Live commits and
 * recovered ones change it through the same method, so a restart arrives at the same state.
 */
public final class Ledger implements JournalState {
    private final KeyTable keys;
    private final PositionTable positions;
    private final StreamTable streams;

    public Ledger(Limits limits) {
        this.keys = new KeyTable(limits.idempotencyKeys());
        this.positions = new PositionTable(limits.producers());
        this.streams = new StreamTable(limits.streams());
    }

    /** How many durable records each stream has had. Safe for any thread. */
    public SortedMap<String, Long> streamTotals() {
        return streams.durableTotals();
    }

    /** The flows' positions, without their prefix. Call it before the sequencer starts. */
    public Map<String, StoredPosition> flowPositions() {
        return positions.ofFlows();
    }

    /** Whether any of these streams may have a record after this sequence. Safe for any thread. */
    public boolean hasRecordsAfter(long seq, Predicate<String> isWanted) {
        return streams.hasRecordsAfter(seq, isWanted);
    }

    /** Whether the stream has ever had a record. Safe for any thread. */
    public boolean exists(String stream) {
        return streams.exists(stream);
    }

    /** No record of the stream is after this sequence, which may not be durable yet. Safe for any thread. */
    public long lastSeqOf(String stream) {
        return streams.lastSeqOf(stream);
    }

    /** This sequence or, if the stream is known to have no record there, a later one that is not after its next record. Safe for any thread. */
    public long skipGap(String stream, long seq) {
        return streams.skipGap(stream, seq);
    }

    /** For the sequencer: whether any of these streams has grown since the last {@link #markDurable}. */
    public boolean hasUnmarkedRecords(Predicate<String> isWanted) {
        return streams.hasUnmarkedRecords(isWanted);
    }

    @Override
    public Map<String, Long> growth() {
        return streams.growth();
    }

    @Override
    public Snapshot snapshot() {
        Io.Consumer<DataOutput> savedStreams = streams.snapshot();
        Io.Consumer<DataOutput> savedPositions = positions.snapshot();
        Snapshot savedKeys = keys.snapshot();
        return new Snapshot() {
            @Override
            public void save(DataOutput out) throws IOException {
                savedStreams.accept(out);
                savedPositions.accept(out);
                savedKeys.save(out);
            }

            @Override
            public void close() {
                savedKeys.close();
            }
        };
    }

    @Override
    public void load(DataInput in, int version, long unknownSeq) throws IOException {
        streams.load(in, version, unknownSeq);
        positions.load(in);
        keys.load(in);
    }

    @Override
    public void catchUp(BlockCursor blocks) throws IOException {
        CommitCursor commits = new CommitCursor(blocks);
        try {
            for (Commit commit = commits.next(); commit != null; commit = commits.next()) {
                apply(commit, commits.firstSeq());
            }
        } catch (DamageException damage) {
            streams.noteUnknownThrough(damage.lastSeq());
            throw damage;
        }
        markDurable();
    }

    void grant(Submission submission) {
        submission.refusal = positions.grant(requireNonNull(submission.claim));
    }

    /** Whether to store the commit. If not, the submission gets a refusal, or the first answer if it is a repeat. */
    boolean admits(Commit commit, Submission submission) {
        Claim claim = submission.claim;
        if (claim != null && !positions.isHeldBy(claim)) {
            submission.refusal = new HeadraceException(
                    ErrorCode.PRODUCER_FENCED,
                    "A newer connection has taken this producer over. Give each sender its own name.");
            return false;
        }
        if (commit.first(Commit.KEY) && answersFromKey(commit.key(), submission)) {
            return false;
        }
        commit.rewind();
        while (submission.refusal == null && commit.next(Commit.BATCH)) {
            submission.refusal = streams.refusalOf(commit.batchStream());
        }
        return submission.refusal == null;
    }

    /** After a refusal, a later commit must not carry the position past the refused lines. */
    void revoke(Submission refused) {
        if (refused.claim != null) {
            positions.revoke(refused.claim);
        }
    }

    void apply(Commit commit, long firstSeq) {
        long lastSeq = firstSeq - 1;
        for (commit.rewind(); commit.nextCounted(); ) {
            lastSeq += commit.batchCount();
            streams.add(commit.batchStream(), commit.batchCount(), commit.sectionLength(), firstSeq, lastSeq);
        }
        if (commit.first(Commit.KEY)) {
            keys.add(commit.key(), firstSeq, commit.count());
        }
        for (commit.rewind(); commit.next(Commit.POSITION); ) {
            positions.advance(commit.positionName(), commit.positionValue(), firstSeq, commit.count());
        }
    }

    void markDurable() {
        streams.markDurable();
    }

    private boolean answersFromKey(IdempotencyKey key, Submission submission) {
        int entry = keys.find(key);
        if (entry == KeyTable.ABSENT) {
            return false;
        }
        if (keys.fingerprint(entry) == key.fingerprint()) {
            submission.repeat = true;
            submission.firstSeq = keys.firstSeq(entry);
            submission.count = keys.count(entry);
        } else {
            submission.refusal = new HeadraceException(
                    ErrorCode.IDEMPOTENCY_KEY_REUSED,
                    "This Idempotency-Key was used on this stream with another body. Use a new key for new data.");
        }
        return true;
    }
}
