package io.headrace.core.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.block.DamageException;
import io.headrace.core.journal.ExpiredStreams;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.journal.RemovedException;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.json.JsonOutput;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Prints one query's records. It blocks on the disk and on its output, so it needs a thread of its own. */
public final class Replay implements Closeable {
    /** A follower polls, since the writer may be another process. It backs off to this while nothing comes. */
    private static final long MAX_PAUSE_NANOS = MILLISECONDS.toNanos(20);

    private static final long MIN_PAUSE_NANOS = MILLISECONDS.toNanos(1) / 2;

    /** Transforms records before {@code where} filters them. */
    @FunctionalInterface
    public interface Transform {
        void apply(RecordView record, Consumer<FlowRecord> out);

        /** Whether the transform would have taken a stream's record with this sequence, which retention has removed. */
        default boolean needs(String stream, long seq) {
            return true;
        }

        /** Gives out what the transform still holds, at the end of the range. */
        default void finish(Consumer<FlowRecord> out) {}

        /** Whether the transform takes records of this stream. It is not given any others.  */
        default boolean reads(String stream) {
            return true;
        }
    }

    /** Receives the number of records skipped so far and the first failure, which is empty while there is none. */
    @FunctionalInterface
    public interface SkipReport {
        void tell(long count, String firstFailure) throws IOException;
    }

    private final ReplayQuery query;
    private final @Nullable Transform transform;
    private final @Nullable Evaluator where;
    private final FlowRecord candidate = new FlowRecord(Route.NONE);
    private final Consumer<FlowRecord> chooser = this::choose;
    private final Function<String, Boolean> wanted = this::wants;
    private final CommitCursor commits;
    private final CommitRecords record = new CommitRecords(this::onRemoved);
    private final ExpiredStreams expiredAtStart;

    /** The streams of the batches that have been read, and whether the replay wants each. */
    private final Map<String, Boolean> seen = new HashMap<>();

    private final OutputStream out;
    private final JsonOutput json;
    private final RecordPrinter printer;
    private final JournalBound beyond;
    private SkipReport skipReport = this::printSkips;
    private long skipped;
    private long toldSkipped;
    private String firstFailure = "";
    private long left;
    private long readSeq;
    private long readMicros;
    private long lastHeartbeatNanos = System.nanoTime();

    /** Seeks, so that a start that is gone fails before anything is printed. */
    public Replay(JournalReader journal, ReplayQuery asked, @Nullable Transform transform, OutputStream out)
            throws IOException {
        this.query = asked.from() == JournalBound.LATEST
                ? asked.startingAt(JournalBound.afterSeq(journal.durableSeq()))
                : asked;
        Condition condition = query.where();
        this.where = condition == null ? null : condition.compile();
        this.transform = transform;

        this.out = out;
        this.json = new JsonOutput(out);
        this.printer = new RecordPrinter(json);
        this.left = query.limit();
        // Without this a replay could chase a busy writer for ever.
        this.beyond = query.follow() ? query.beyond() : query.beyond().or(JournalBound.afterSeq(journal.durableSeq()));
        this.commits = new CommitCursor(
                query.streams().isEmpty() && transform == null
                        ? journal.openAt(query.from())
                        : journal.openAt(query.from(), this::wants));
        try {
            this.expiredAtStart = journal.expired();
            if (query.from() != JournalBound.START) {
                expiredAtStart.requireKept(query.from(), stream -> misses(stream, expiredAtStart.seqOf(stream)));
            }
        } catch (IOException | RuntimeException e) {
            commits.close();
            throw e;
        }
    }

    /** Reports skipped records to {@code report} instead of printing a line among the records. */
    public void reportSkipsTo(SkipReport report) {
        skipReport = report;
    }

    /**
     * Prints until the range ends or {@code isWanted} turns false. Whatever precedes a failure is printed whole.
     *
     * @return whether the range was printed to its end
     */
    public boolean run(BooleanSupplier isWanted) throws IOException {
        boolean exhausted = false;
        try {
            long pause = MIN_PAUSE_NANOS;
            while (!exhausted && !isDone() && isWanted.getAsBoolean()) {
                Commit commit = commits.next();
                if (commit != null) {
                    print(commit);
                    pause = MIN_PAUSE_NANOS;
                } else if (query.follow()) {
                    if (skipped > toldSkipped) {
                        tellSkips();
                    }
                    json.flush();
                    LockSupport.parkNanos(pause);
                    pause = Math.min(2 * pause, MAX_PAUSE_NANOS);
                } else {
                    exhausted = true;
                }
                printHeartbeatIfDue();
            }
            if (transform != null && (exhausted || isDone())) {
                transform.finish(chooser);
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        } catch (HeadraceException e) {
            // A cursor that passes over other streams can meet damage beyond the end of the range.
            exhausted = e instanceof DamageException damage && beyond.isReachedBy(damage.firstSeq(), readMicros);
            if (!exhausted) {
                json.flush();
                throw e;
            }
        }
        if (query.skipFailed()) {
            tellSkips();
        }
        json.flush();
        return exhausted || isDone();
    }

    @Override
    public void close() throws IOException {
        commits.close();
    }

    /** Decided without reading the next block, so that damage past the end of the range does not fail the replay. */
    private boolean isDone() {
        return left == 0 || beyond.isReachedBy(readSeq + 1, readMicros);
    }

    private void print(Commit commit) throws IOException {
        record.wrap(commit, commits.firstSeq());
        readSeq = commits.firstSeq() - 1;
        readMicros = commit.micros();
        for (boolean startsBatch = true; !isDone() && record.next(); ) {
            if (startsBatch && !seen.computeIfAbsent(record.stream(), wanted)) {
                record.skipBatch();
                readSeq = record.seq();
                continue;
            }
            startsBatch = record.isLastInBatch();
            readSeq = record.seq();
            if (beyond.isReachedBy(readSeq, readMicros)) { // Removed records can carry a step past the end.
                return;
            }
            if (query.from().isReachedBy(readSeq, readMicros)) {
                if (transform != null) {
                    transform.apply(record, chooser);
                } else if (where != null) {
                    choose(candidate.load(record));
                } else {
                    show(record);
                }
            }
        }
    }

    private boolean wants(String stream) {
        return query.shows(stream) && (transform == null || transform.reads(stream));
    }

    private boolean misses(String stream, long removedSeq) {
        return wants(stream) && (transform == null || transform.needs(stream, removedSeq));
    }

    /** Fails a replay that retention has overtaken. One from the start is overtaken only in a stream that it has begun. */
    private void onRemoved(String stream, long firstSeq, long lastSeq, boolean isExpired) {
        readSeq = lastSeq;
        boolean isOwed = query.from() == JournalBound.START
                ? seen.containsKey(stream) && lastSeq > expiredAtStart.seqOf(stream)
                : query.from().isReachedBy(lastSeq, readMicros);
        if (isExpired && isOwed && misses(stream, lastSeq) && !beyond.isReachedBy(firstSeq, readMicros)) {
            throw new RemovedException(stream, lastSeq);
        }
    }

    private void choose(FlowRecord result) {
        try {
            if (left > 0 && (where == null || where.test(result))) {
                show(result);
            }
        } catch (RecordFault fault) {
            if (skipped++ == 0) {
                firstFailure = "Sequence " + result.seq() + ": " + fault.getMessage();
            }
            if (!query.skipFailed()) {
                throw new HeadraceException(
                        ErrorCode.EXPRESSION_FAILED,
                        firstFailure
                                + " Test the field with record:type first, or pass over such records with skipFailed=true or --skip-failed.");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void show(RecordView shown) throws IOException {
        left--;
        printer.print(shown, query.valuesOnly());
    }

    private void tellSkips() throws IOException {
        toldSkipped = skipped;
        skipReport.tell(skipped, firstFailure);
    }

    private void printSkips(long count, String failure) throws IOException {
        Map<String, Object> line = Documents.object("skipped", count, "firstFailure", failure);
        line.values().removeIf(""::equals);
        byte[] bytes = (Documents.write(line) + "\n").getBytes(UTF_8);
        json.flush();
        out.write(bytes);
    }

    private void printHeartbeatIfDue() throws IOException {
        Duration heartbeat = query.heartbeat();
        if (heartbeat != null && System.nanoTime() - lastHeartbeatNanos >= heartbeat.toNanos()) {
            lastHeartbeatNanos = System.nanoTime();
            if (skipped > toldSkipped) {
                tellSkips(); // A reader that resumes from the heartbeat would miss these skips.
            }
            json.raw("{\"heartbeat\":" + readSeq + "}\n");
            json.flush();
        }
    }
}
