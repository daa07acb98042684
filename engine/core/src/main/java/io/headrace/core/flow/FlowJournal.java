package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.RecordBatch;
import io.headrace.core.journal.Urgency;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.sequencer.IngestRing;
import io.headrace.core.sequencer.Ledger;
import io.headrace.core.sequencer.Publisher;
import io.headrace.core.sequencer.StoredPosition;
import io.headrace.core.sequencer.Submission;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Appends the records of flows and polling sources to the journal, and stores their named documents. Safe for any thread. */
public final class FlowJournal implements AutoCloseable {
    private static final long RETRY_NANOS = MILLISECONDS.toNanos(10);

    /** The buffer pool normally has room again within a second. After this many tries the append fails. */
    private static final int MAX_TRIES = 300;

    private final ScheduledExecutorService thread;
    private final CompletableFuture<?> failure;
    private final Map<String, StoredPosition> positions;
    private final Publisher publisher;
    private final BufferPool pool;

    /** Call it before the sequencer starts. Once {@code failure} completes, every append fails. */
    public FlowJournal(IngestRing ring, BufferPool pool, Ledger ledger, CompletableFuture<?> failure) {
        this(
                ring,
                pool,
                ledger,
                failure,
                Executors.newSingleThreadScheduledExecutor(task -> Threads.daemon("flow-journal", task)));
    }

    /** Publishes to the ring on {@code thread}, which {@link #close} shuts down. */
    public FlowJournal(
            IngestRing ring,
            BufferPool pool,
            Ledger ledger,
            CompletableFuture<?> failure,
            ScheduledExecutorService thread) {
        this.thread = thread;
        this.positions = new ConcurrentHashMap<>(ledger.flowPositions());
        this.publisher = new Publisher(ring, pool, thread);
        this.pool = pool;
        this.failure = failure;
    }

    @Nullable
    public StoredDocument document(String name) {
        StoredPosition stored = positions.get(name);
        return stored == null ? null : StoredDocument.decode("The journal's entry " + name, stored.value());
    }

    /** The last sequence that was appended under this name, or 0. */
    long lastSeq(String name) {
        StoredPosition stored = positions.get(name);
        return stored == null ? 0 : stored.lastSeq();
    }

    public List<String> names(String prefix) {
        return positions.keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .sorted()
                .toList();
    }

    public void put(String name, Map<String, Object> document) throws IOException {
        append(new RecordBatch(), name, document);
    }

    public void remove(String name) throws IOException {
        begin(new RecordBatch(), name, new byte[0], Urgency.FLOW_STATE).await();
        positions.remove(name);
    }

    /** Stores records and a document in one commit, and returns once that is on disk. One thread at a time uses a name. */
    public void append(RecordBatch records, String name, Map<String, Object> document) throws IOException {
        Urgency urgency = records.count() == 0 ? Urgency.FLOW_STATE : Urgency.FLOW_RECORDS;
        begin(records, name, StoredDocument.encode(document), urgency).await();
    }

    /** Starts an {@link #append} for a source. It is refused on a nearly full disk, whose last room is kept for flows. */
    public Append beginForSource(RecordBatch records, String name, Map<String, Object> document) {
        return begin(records, name, StoredDocument.encode(document), Urgency.ANSWERED);
    }

    /** Stores a sender's records, and returns the first one's sequence once they are on disk. */
    public long append(RecordBatch records) throws IOException {
        return begin(records, null, new byte[0], Urgency.ANSWERED).await().firstSeq();
    }

    @Override
    public void close() {
        thread.shutdown();
    }

    private Append begin(RecordBatch records, @Nullable String name, byte[] value, Urgency urgency) {
        CommitBuilder commit = build(records, name == null ? null : StoredPosition.FLOW_PREFIX + name, value);
        Append append = new Append(name, value, urgency);
        thread.execute(() -> publisher.submit(append, commit));
        return append;
    }

    private CommitBuilder build(RecordBatch records, @Nullable String name, byte[] value) {
        CommitBuilder commit = new CommitBuilder(pool);
        for (int tries = 1; ; tries++) {
            try {
                commit.reserve(records.length() + value.length);
                records.addTo(commit);
                if (name != null) {
                    commit.position(name, value);
                }
                return commit;
            } catch (HeadraceException overloaded) {
                commit.clear();
                if (tries == MAX_TRIES) {
                    throw overloaded;
                }
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }

    /** A commit on its way to the disk. */
    public final class Append extends Submission {
        private final CompletableFuture<Void> outcome = new CompletableFuture<>();
        private final @Nullable String name;
        private final byte[] value;
        private final Urgency urgency;

        private Append(@Nullable String name, byte[] value, Urgency urgency) {
            super(null);
            this.name = name;
            this.value = value;
            this.urgency = urgency;
        }

        /** Returns once the commit is on disk, and throws if the journal has refused it. */
        public Append await() throws IOException {
            CompletableFuture.anyOf(outcome, failure).join();
            if (!outcome.isDone()) {
                throw new IOException("The journal has failed.");
            }
            HeadraceException refusal = refusal();
            if (refusal != null) {
                throw refusal;
            }
            if (name != null) {
                positions.put(name, new StoredPosition(value, count() == 0 ? lastSeq(name) : firstSeq() + count() - 1));
            }
            return this;
        }

        @Override
        protected Urgency urgency() {
            return urgency;
        }

        @Override
        protected boolean needsSync() {
            return true;
        }

        @Override
        protected void onSettled() {
            outcome.complete(null);
        }
    }
}
