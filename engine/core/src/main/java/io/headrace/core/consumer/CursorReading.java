package io.headrace.core.consumer;

import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.RemovedException;
import io.headrace.core.replay.Replay;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Has a replay show what follows a group's offsets, as a named cursor does. A stream without offsets starts where the query says. For one thread. */
public final class CursorReading implements Replay.Transform {
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record StreamPlace(long[] offsets, Partitioner partitioner) {}

    private final Map<String, StreamPlace> places = new HashMap<>();
    private final FlowRecord shown = new FlowRecord(Route.NONE);
    private final Predicate<String> isAllowed;
    private final JournalBound otherwise;
    private final ReplayQuery query;

    /** Throws a {@link RemovedException} if retention has removed a record that the cursor has not passed. */
    public CursorReading(Consumers consumers, String name, ReplayQuery asked, Predicate<String> isAllowed)
            throws IOException {
        GroupOffsets group = consumers.groups.get(name);
        long durableSeq = consumers.ranges.durableSeq();
        this.isAllowed = isAllowed;
        this.otherwise = asked.from() == JournalBound.LATEST ? JournalBound.afterSeq(durableSeq) : asked.from();
        long firstSeq = durableSeq + 1;
        boolean hasOthers = false;
        for (String stream : consumers.partitions.streams()) {
            if (!asked.shows(stream) || !isAllowed.test(stream)) {
                continue;
            }
            if (!group.streams().containsKey(stream)) {
                hasOthers = true;
                continue;
            }
            long[] offsets = group.offsets(stream, consumers.partitions.count(stream));
            places.put(stream, new StreamPlace(offsets, consumers.partitions.partitioner(stream)));
            long offset = LongStream.of(offsets).min().orElseThrow();
            if (offset < consumers.ranges.start(stream)) {
                throw new RemovedException(stream, consumers.ranges.start(stream) - 1);
            }
            firstSeq = offset < consumers.ranges.end(stream) ? Math.min(firstSeq, offset) : firstSeq;
        }
        JournalBound first = JournalBound.atSeq(Math.max(firstSeq, consumers.reader.firstSeq()));
        this.query = asked.startingAt(
                !hasOthers ? first : otherwise == JournalBound.START ? otherwise : first.or(otherwise));
    }

    /** The query, with its start moved to the first record that any stream needs. */
    public ReplayQuery query() {
        return query;
    }

    @Override
    public void apply(RecordView record, Consumer<FlowRecord> out) {
        StreamPlace place = places.get(record.stream());
        if (place == null
                ? otherwise.isReachedBy(record.seq(), record.receivedAt().micros())
                : record.seq() >= place.offsets()[place.partitioner().partitionOf(record)]) {
            out.accept(shown.load(record));
        }
    }

    @Override
    public boolean reads(String stream) {
        return isAllowed.test(stream);
    }

    @Override
    public boolean needs(String stream, long seq) {
        StreamPlace place = places.get(stream);
        return place == null
                ? otherwise != JournalBound.START && otherwise.isReachedBy(seq, 0)
                : LongStream.of(place.offsets()).anyMatch(offset -> offset <= seq);
    }
}
