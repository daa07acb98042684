package io.headrace.bench;

import io.headrace.core.block.Block;
import io.headrace.core.journal.Durability;
import io.headrace.core.journal.Journal;
import io.headrace.core.journal.Urgency;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.sequencer.IngestRing;
import io.headrace.core.sequencer.Ledger;
import io.headrace.core.sequencer.Publisher;
import io.headrace.core.sequencer.Sequencer;
import io.headrace.core.sequencer.Submission;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.kit.config.Settings;
import java.time.InstantSource;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.TearDown;

/** Groups of 64 single-record commits through the ring and the sequencer to a journal that keeps nothing, per commit. */
public class RingBenchmark extends Suite {
    private static final int GROUP = 64;

    private static final class NoJournal implements Journal {
        @Override
        public ResumePoint start() {
            return new ResumePoint(1, 0);
        }

        @Override
        public void reviewRoom() {}

        @Override
        public boolean tryMakeRoom(int bytes) {
            return true;
        }

        @Override
        public HeadraceException admit(int bytes, Urgency urgency) {
            return null;
        }

        @Override
        public void append(Block block) {}

        @Override
        public void sync(long lastSeq) {}

        @Override
        public boolean isRollDue(long nowMicros) {
            return false;
        }

        @Override
        public void roll(long nextSeq, long nowMicros) {}
    }

    private final ScheduledExecutorService answers = Executors.newSingleThreadScheduledExecutor();
    private final IngestRing ring = new IngestRing();
    private final BufferPool pool = new BufferPool(64 << 20);
    private final Publisher publisher = new Publisher(ring, pool, answers);
    private final Sequencer sequencer = new Sequencer(
            ring,
            pool,
            new NoJournal(),
            new Ledger(Settings.defaults(Limits.class)),
            Durability.FSYNC,
            InstantSource.system(),
            new Metrics());

    @Benchmark
    @OperationsPerInvocation(GROUP)
    public boolean publishAndSequence() throws Exception {
        for (int i = 0; i < GROUP; i++) {
            publisher.submit(
                    new Submission(null) {
                        @Override
                        protected void onSettled() {}
                    },
                    fill(publisher.builder(), 1));
        }
        return sequencer.doWork();
    }

    @TearDown
    public void stop() {
        answers.shutdown();
    }
}
