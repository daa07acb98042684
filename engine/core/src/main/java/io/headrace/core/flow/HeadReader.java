package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.block.Block;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.RemovedException;
import io.headrace.core.schedule.Step;
import io.headrace.engine.flow.Progress;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Reads new commits once for all the flows that have caught up, and hands each record to the flows that read its stream.
 * A sync that has no record for any of them wakes nobody. A flow whose ring is full falls behind and reads by
 * itself, so it holds up no other. Safe for any thread.
 */
final class HeadReader implements AutoCloseable {
    /** After a read the reader looks again by itself, so that records come in batches and syncs need not wake it. */
    private static final long GATHER_NANOS = MILLISECONDS.toNanos(2);

    /** An idle reader closes its cursor, which may hold a large commit, or a segment that retention has removed. */
    private static final long IDLE_NANOS = SECONDS.toNanos(1);

    /** A seek costs about as much as reading through this many records. */
    private static final int SEEK_RECORDS = 4096;

    private final Set<Feeder> followers = ConcurrentHashMap.newKeySet();

    /** The followers that each stream concerns. The sequencer reads it without the lock. */
    private final Map<String, List<Feeder>> byStream = new ConcurrentHashMap<>();

    private final Predicate<String> mayBeFollowed = this::mayBeFollowed;
    private final Set<Feeder> offered = new HashSet<>();
    private final CommitRecords records = new CommitRecords(this::onRemoved);
    private final History history;
    private final UnreadRange unread;
    private final Step step;

    private @Nullable CommitCursor commits;
    private long cursorSeq;
    private long readNanos;

    /** Whether the current one of {@link #records} must be offered again. */
    private boolean hasRecord;

    HeadReader(History history, Executor pool) {
        this.history = history;
        this.unread = new UnreadRange(history.durableSeq());
        this.step = new Step(pool, this::takeTurn);
    }

    /** For the sequencer, after each sync. */
    void onDurable(long durableSeq) {
        if (unread.extend(durableSeq, !followers.isEmpty() && history.isInLastSync(mayBeFollowed))) {
            step.wake();
        }
    }

    /** Every follower has been offered all of its records through this sequence. */
    long settledSeq() {
        return unread.settledSeq();
    }

    int followerCount() {
        return followers.size();
    }

    /** Has the reader offer a feeder the records after {@code readSeq}. */
    synchronized void join(Feeder feeder, long readSeq) {
        followers.add(feeder);
        byStream.replaceAll((stream, others) -> feeder.concerns(stream)
                ? Stream.concat(others.stream(), Stream.of(feeder)).toList()
                : others);
        // Syncs until now were judged without this feeder. The others pass over what they are offered twice.
        if (unread.include(readSeq, history.durableSeq())) {
            step.wake();
        }
        if (!feeder.follow()) {
            leave(feeder);
        }
    }

    synchronized void leave(Feeder feeder) {
        if (followers.remove(feeder)) {
            byStream.replaceAll((stream, all) -> all.contains(feeder)
                    ? all.stream().filter(each -> !each.equals(feeder)).toList()
                    : all);
        }
    }

    @Override
    public synchronized void close() {
        CloseHelper.quietClose(commits);
        commits = null;
        records.clear();
        hasRecord = false;
    }

    private boolean mayBeFollowed(String stream) {
        List<Feeder> known = byStream.get(stream);
        return known == null || !known.isEmpty();
    }

    private synchronized long takeTurn() {
        if (unread.restIfEmpty()) {
            if (System.nanoTime() - readNanos >= IDLE_NANOS) {
                close();
            }
            return commits == null ? Step.WHEN_WOKEN : IDLE_NANOS;
        }
        long afterSeq = unread.settledSeq();
        long throughSeq = unread.throughSeq();
        long reachedSeq = throughSeq;
        try {
            if (followers.isEmpty()) {
                close();
            } else {
                read(afterSeq, throughSeq);
                reachedSeq = Math.max(afterSeq, cursorSeq);
            }
        } catch (IOException | RuntimeException | Error e) {
            close(); // Each flow now reads by itself, and so reports the failure if it meets it too.
            for (Feeder feeder : List.copyOf(followers)) {
                feeder.fallBehind(afterSeq, Progress.UNKNOWN_EPOCH);
                leave(feeder);
            }
        }
        offered.forEach(Feeder::publishIfAwaited);
        offered.clear();
        unread.markRead(reachedSeq);
        readNanos = System.nanoTime();
        return reachedSeq < throughSeq && !hasRecord ? Step.AT_ONCE : GATHER_NANOS;
    }

    /** Offers about a block's worth of records, or up to one that a flow has no memory for yet. */
    private void read(long afterSeq, long throughSeq) throws IOException {
        if (commits == null || afterSeq < cursorSeq || afterSeq - cursorSeq > SEEK_RECORDS) {
            close();
            commits = new CommitCursor(history.reader().openAt(JournalBound.afterSeq(afterSeq)));
            cursorSeq = afterSeq;
        }
        for (int bytes = 0; ; ) {
            while (hasRecord || records.next()) {
                hasRecord = !offerBatch(afterSeq, commits.epoch());
                if (hasRecord) {
                    return;
                }
            }
            if (cursorSeq >= throughSeq || bytes >= Block.MAX_BYTES) {
                commits.freeCommit();
                return;
            }
            Commit commit = commits.next();
            if (commit == null) {
                throw new IOException("The journal ends before sequence " + throughSeq + ".");
            }
            bytes += commits.firstSeq() > afterSeq ? commit.length() : 0;
            records.wrap(commit, commits.firstSeq());
        }
    }

    /** A flow that needs expired records must find that out by itself, so then every follower falls behind. */
    private void onRemoved(String stream, long firstSeq, long lastSeq, boolean isExpired) {
        if (isExpired && lastSeq > cursorSeq && !followersOf(stream).isEmpty()) {
            throw new RemovedException(stream, lastSeq);
        }
        cursorSeq = Math.max(cursorSeq, lastSeq);
    }

    /** Offers the current record and the rest of its batch. Returns false if the current record must be offered again. */
    private boolean offerBatch(long afterSeq, long epoch) {
        List<Feeder> feeders = followersOf(records.stream());
        for (int i = 0; i < feeders.size(); i++) {
            offered.add(feeders.get(i));
        }
        do {
            boolean isDone = true;
            for (int i = 0; records.seq() > afterSeq && i < feeders.size(); i++) {
                Feeder.Reception reception = feeders.get(i).offer(records, epoch);
                isDone &= reception != Feeder.Reception.NOT_YET;
                if (reception == Feeder.Reception.FELL_BEHIND) {
                    leave(feeders.get(i--));
                    feeders = followersOf(records.stream());
                }
            }
            if (!isDone) {
                cursorSeq = records.seq() - 1;
                return false;
            }
        } while (!feeders.isEmpty() && !records.isLastInBatch() && records.next());
        records.skipBatch();
        cursorSeq = Math.max(cursorSeq, records.seq());
        return true;
    }

    private List<Feeder> followersOf(String stream) {
        List<Feeder> known = byStream.get(stream);
        if (known == null) {
            known = followers.stream().filter(each -> each.concerns(stream)).toList();
            byStream.put(stream, known);
        }
        return known;
    }
}
