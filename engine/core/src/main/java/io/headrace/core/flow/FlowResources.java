package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.memory.MemoryShare;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.schedule.StepPool;

/**
 * The threads, the memory budget and the reader that all flows share. Safe for any thread.
 *
 * <p>The budget has three parts, so that neither large records nor flows that are catching up can hold up the flows at
 * the journal's head.
 */
public final class FlowResources implements AutoCloseable {
    /** Reading and delivering mostly wait, so more of them run at once than there are cores. */
    private static final int WAITERS_PER_WORKER = 4;

    private static final int LEAST_WAITERS = 16;

    /** How many slots of one flow can be in a run of stages at once. */
    final int workers;

    /** Runs the stages that only compute. */
    final StepPool computing;

    /** Runs whatever may wait for a disk or a server: reading the journal, and targets. */
    final StepPool waiting;

    /** For the records in the flows' rings. */
    final MemoryShare slots;

    /** For the buffers of the flows that read the journal by themselves. */
    final MemoryShare readers;

    /** For commits and records that are larger than a block. */
    final MemoryShare large;

    final HeadReader head;

    /** The shares do the limiting, before a buffer is asked for. */
    final BufferPool buffers = new BufferPool(Long.MAX_VALUE);

    /** Make it before the sequencer starts, and have the sequencer call {@link #onDurable}. */
    public FlowResources(History history, int workers, long budgetBytes, Metrics metrics) {
        this.workers = workers;
        this.computing = new StepPool("flow-stages", workers);
        this.waiting = new StepPool("flow", Math.max(LEAST_WAITERS, WAITERS_PER_WORKER * workers));
        this.slots = new MemoryShare(budgetBytes / 2, System::nanoTime);
        this.readers = new MemoryShare(budgetBytes / 4, System::nanoTime);
        this.large = new MemoryShare(budgetBytes / 4, System::nanoTime);
        this.head = new HeadReader(history, waiting);
        metrics.gauge(
                "headrace_flows_memory_bytes",
                "Bytes of limits.flowBytes that the flows have taken.",
                () -> slots.usedBytes() + readers.usedBytes() + large.usedBytes());
        metrics.gauge(
                "headrace_flows_at_head", "Flows that get their records from the shared reader.", head::followerCount);
    }

    /** The sequencer calls this after each sync. */
    public void onDurable(long durableSeq) {
        head.onDurable(durableSeq);
    }

    /** A batch that has memory only while it has records. */
    RecordBatch newBatch() {
        return new RecordBatch(buffers);
    }

    /** Call it once the flows have ended. */
    @Override
    public void close() {
        head.close();
        computing.close();
        waiting.close();
        buffers.close();
    }
}
