package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;

import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.stage.FormerRows;
import io.headrace.core.stage.RecordFailure;
import io.headrace.engine.Names;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.record.FlowRecord;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Reads a flow's records out of the journal into slots. For one thread. */
final class Feeder implements Closeable {
    /** Small enough to stay in cache between threads, and large enough that handing it over costs nothing. */
    private static final int SLOT_BYTES = 256 << 10;

    /** A slot is published after this many records of any stream, so that a flow of a quiet stream shows progress. */
    private static final int SLOT_STEPS = 16_384;

    private final FlowPlan plan;
    private final CommitCursor commits;
    private final CommitRecords records = new CommitRecords();
    private final FlowRecord record;
    private final Map<String, Boolean> reads = new HashMap<>();
    private final String redriveStream;
    private final JournalBound start;
    private final long lastSeq;
    private final long[] slotStarts;
    private final int slotRecords;
    private final boolean withNotices;
    private long readSeq;

    /** Reads what follows {@code afterSeq}, through {@code lastSeq}. Each of {@code slotStarts} is first in its slot. */
    Feeder(FlowPlan plan, long afterSeq, long lastSeq, long[] slotStarts, boolean withNotices) throws IOException {
        this.withNotices = withNotices;
        this.slotStarts = slotStarts;
        // Workers take whole slots, so requests can only overlap if each has its own.
        this.slotRecords = plan.config().threads() > 1 ? 1 : Integer.MAX_VALUE;
        this.plan = plan;
        this.record = new FlowRecord(plan.route());
        this.redriveStream = Names.redriveStream(plan.state().key());
        this.start = plan.state().start().bound();
        this.readSeq = afterSeq;
        this.lastSeq = lastSeq;
        this.commits = new CommitCursor(plan.history().reader().openAt(JournalBound.afterSeq(afterSeq)));
    }

    long readSeq() {
        return readSeq;
    }

    /** Fills an empty slot with the records that are durable now. */
    void fill(FlowSlot slot) throws IOException {
        long durableSeq = plan.history().durableSeq();
        for (int steps = 0; steps < SLOT_STEPS && slot.input.length() < SLOT_BYTES && readSeq < lastSeq; steps++) {
            if (slot.throughSeq != 0 && (commits.epoch() != slot.epoch || mustEnd(slot))) {
                return;
            }
            if (!records.next()) {
                Commit commit = commits.next();
                if (commit == null) {
                    passLost(slot, Math.min(durableSeq, lastSeq));
                    break;
                }
                records.wrap(commit, commits.firstSeq());
            } else if (records.seq() > lastSeq) {
                passLost(slot, lastSeq);
            } else if (records.seq() > readSeq) {
                take(slot);
                readSeq = records.seq();
                slot.throughSeq = readSeq;
                slot.epoch = commits.epoch();
            }
        }
        slot.last = readSeq >= lastSeq;
    }

    @Override
    public void close() throws IOException {
        commits.close();
    }

    private boolean mustEnd(FlowSlot slot) {
        for (long first : slotStarts) {
            if (first == readSeq + 1) {
                return true;
            }
        }
        return slot.input.count() == slotRecords;
    }

    /** Durable sequences that the cursor did not return were given up by a repair. An empty slot skips them. */
    private void passLost(FlowSlot slot, long throughSeq) {
        if (throughSeq > readSeq && slot.throughSeq == 0) {
            readSeq = throughSeq;
            slot.throughSeq = throughSeq;
            slot.epoch = Progress.UNKNOWN_EPOCH;
        }
    }

    private void take(FlowSlot slot) {
        String stream = records.stream();
        String concerned = withNotices ? FormerRows.streamOf(records) : null;
        slot.hasNotices |= concerned != null;
        boolean wanted = reads(stream) || (concerned != null && reads(concerned));
        if (wanted && start.isReachedBy(records.seq(), records.receivedAt().micros())) {
            slot.input.add(record.load(records));
        } else if (stream.equals(redriveStream)) {
            RecordFailure failure = Beginnings.standing(
                    requireNonNull(RecordFailure.of(records)),
                    RecordFailure.errorSeqOf(records),
                    plan.state(),
                    plan.journal());
            if (failure != null) {
                slot.input.add(failure.restore(record.load(records)));
                slot.redriven.put(records.seq(), failure);
            }
        }
    }

    private boolean reads(String stream) {
        Boolean wanted = reads.get(stream);
        if (wanted == null) {
            wanted = plan.config().reads(stream, plan.state().id());
            reads.put(stream, wanted);
        }
        return wanted;
    }
}
