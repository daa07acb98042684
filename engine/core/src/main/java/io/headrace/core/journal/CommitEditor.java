package io.headrace.core.journal;

import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.memory.BufferPool;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.HeaderMap;
import io.headrace.kit.record.HeaderMapWriter;
import io.headrace.kit.record.TableAttributes;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes expired and erased records out of a segment's commits. Their sequences stay taken, and keys and positions stay
 * where they are. For one thread.
 */
public final class CommitEditor implements AutoCloseable {
    /** Where the edited commits go. A commit is valid only during the call. */
    @FunctionalInterface
    public interface CommitSink {
        void add(Commit commit, long firstSeq, long micros) throws IOException;
    }

    /** Neighbouring commits that have expired whole are joined, until the result is this long. */
    private static final int JOINED_BYTES = 1024;

    private final Set<String> expired;
    private final List<Erasure> erasures;
    private final CommitSink sink;
    private final BufferPool pool = new BufferPool(Long.MAX_VALUE);
    private final CommitBuilder builder = new CommitBuilder(pool);
    private final Commit built = new Commit();
    private final CommitRecords record =
            new CommitRecords((stream, first, last, isExpired) -> remove(stream, (int) (last - first + 1), isExpired));
    private final HeaderMapWriter headers = new HeaderMapWriter();

    /** Removed records that are not in the builder yet, because more of their kind may follow. */
    private int removedCount;

    private String removedStream = "";
    private boolean areRemovedExpired;
    private boolean isInBatch;
    private long builtFirstSeq;
    private long builtMicros;

    /** All records of the {@code expired} streams go. */
    public CommitEditor(Set<String> expired, List<Erasure> erasures, CommitSink sink) {
        this.expired = expired;
        this.erasures = erasures;
        this.sink = sink;
    }

    public void edit(Commit commit, long firstSeq) throws IOException {
        boolean isJoinable = hasExpiredWhole(commit);
        if (!isJoinable
                || firstSeq != builtFirstSeq + builder.count() + removedCount
                || builder.length() > JOINED_BYTES) {
            flush();
            builtFirstSeq = firstSeq;
        }
        if (!isJoinable && !needsEditing(commit, firstSeq)) {
            sink.add(commit, firstSeq, commit.micros());
            return;
        }
        builtMicros = commit.micros();
        copyRecords(commit, firstSeq);
        if (!isJoinable) {
            endRemoval();
            copyKeyAndPositions(commit, firstSeq);
            flush();
        }
    }

    /** Takes only the sequences from {@code fromSeq} on, of a commit that holds nothing but removed records. */
    public void editTail(Commit commit, long firstSeq, long fromSeq) throws IOException {
        flush();
        builtFirstSeq = fromSeq;
        builtMicros = commit.micros();
        long endSeq = firstSeq;
        for (commit.rewind(); commit.nextCounted(); ) {
            endSeq += commit.batchCount();
            if (endSeq > fromSeq) {
                remove(commit.batchStream(), (int) Math.min(commit.batchCount(), endSeq - fromSeq), commit.isExpired());
            }
        }
        flush();
    }

    /** Hands over the commit that is being joined. Call it after the last {@link #edit}. */
    public void flush() throws IOException {
        endRemoval();
        if (!built.wrap(builder.finish(), 0).isEmpty()) {
            sink.add(built, builtFirstSeq, builtMicros);
        }
        builder.clear();
    }

    @Override
    public void close() {
        builder.clear();
        pool.close();
    }

    private boolean hasExpiredWhole(Commit commit) {
        if (expired.isEmpty()) {
            return false;
        }
        for (commit.rewind(); commit.nextCounted(); ) {
            if (!commit.isExpired() && !expired.contains(commit.batchStream())) {
                return false;
            }
        }
        return !commit.first(Commit.KEY) && !commit.first(Commit.POSITION);
    }

    private boolean needsEditing(Commit commit, long firstSeq) {
        for (commit.rewind(); !expired.isEmpty() && commit.next(Commit.BATCH); ) {
            if (expired.contains(commit.batchStream())) {
                return true;
            }
        }
        for (commit.rewind(); !erasures.isEmpty() && commit.next(Commit.POSITION); ) {
            if (isObsolete(commit.positionName(), firstSeq)) {
                return true;
            }
        }
        return !erasures.isEmpty()
                && erasures.stream().anyMatch(each -> each.touches(firstSeq, firstSeq + commit.count() - 1));
    }

    private void copyRecords(Commit commit, long firstSeq) {
        builder.reserve(expired.isEmpty() ? commit.length() : 0);
        for (record.wrap(commit, firstSeq); record.next(); isInBatch &= !record.isLastInBatch()) {
            long seq = record.seq();
            if (expired.contains(record.stream())) {
                record.skipBatch();
                remove(record.stream(), (int) (record.seq() - seq + 1), true);
            } else if (erasures.stream().anyMatch(each -> each.removed().contains(seq))) {
                remove(record.stream(), 1, false);
            } else {
                endRemoval();
                if (!isInBatch) {
                    builder.beginBatch(record.stream(), record.source(), record.sharedHeaders());
                    isInBatch = true;
                }
                builder.add(
                        record.kind(), ownHeaders(seq), record.bytes(), record.payloadOffset(), record.payloadLength());
            }
        }
    }

    private void copyKeyAndPositions(Commit commit, long firstSeq) {
        if (commit.first(Commit.KEY)) {
            builder.key(commit.key());
        }
        for (commit.rewind(); commit.next(Commit.POSITION); ) {
            if (!isObsolete(commit.positionName(), firstSeq)) {
                builder.position(commit.positionName(), commit.positionValue());
            }
        }
    }

    private boolean isObsolete(String position, long firstSeq) {
        return erasures.stream().anyMatch(each -> firstSeq < each.offsets().getOrDefault(position, 0L));
    }

    private HeaderMap ownHeaders(long seq) {
        boolean isStripped = erasures.stream().anyMatch(each -> each.stripped().contains(seq));
        boolean isEnd =
                erasures.stream().anyMatch(each -> each.transactionEnds().contains(seq));
        if (!isStripped && !isEnd) {
            return record.ownHeaders();
        }
        Map<String, String> all = record.ownHeaders().toMap();
        Map<String, String> kept = new LinkedHashMap<>(all);
        if (isStripped) {
            kept.keySet().removeIf(name -> name.equals(ChangeHeader.BEFORE) || isFormerKey(name, all));
        }
        if (isEnd) {
            kept.remove(ChangeHeader.CONTINUED);
            kept.replace(ChangeHeader.NOTICE_PLACE, "last");
        }
        kept.forEach(headers.clear()::put);
        return headers.map();
    }

    /** Whether the attribute holds a key value that the row had before the change, and has no longer. */
    private static boolean isFormerKey(String name, Map<String, String> attributes) {
        return name.startsWith(TableAttributes.KEY_BEFORE)
                && !attributes
                        .getOrDefault(name, "")
                        .equals(attributes.get(
                                TableAttributes.KEY_AFTER + name.substring(TableAttributes.KEY_BEFORE.length())));
    }

    private void remove(String stream, int records, boolean isExpired) {
        if (!stream.equals(removedStream) || isExpired != areRemovedExpired) {
            endRemoval();
        }
        removedStream = stream;
        areRemovedExpired = isExpired;
        removedCount += records;
        isInBatch = false;
    }

    private void endRemoval() {
        if (removedCount > 0) {
            builder.removed(removedStream, removedCount, areRemovedExpired);
            removedCount = 0;
        }
    }
}
