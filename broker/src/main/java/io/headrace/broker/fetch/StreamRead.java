package io.headrace.broker.fetch;

import io.headrace.broker.records.BatchWriter;
import io.headrace.broker.records.Message;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.block.DamageException;
import io.headrace.core.consumer.StreamRanges;
import io.headrace.core.journal.RemovedException;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.agrona.CloseHelper;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the partitions that one fetch wants of a stream, in one pass over the journal. When any of them is full, all stop at that
 * sequence, so the next fetch can go on with the same cursor. For one thread at a time.
 */
public final class StreamRead {

    private static final Logger LOG = LoggerFactory.getLogger(StreamRead.class);

    /** A fetch ends after this many records, even if they were all for other partitions, so that other consumers get their turn. */
    private static final int MAX_RECORDS = 100_000;

    public final String stream;
    public final List<PartitionRead> partitions;

    private final Readers readers;
    private final StreamRanges ranges;

    private @Nullable PartitionRead[] wanted = {};
    private boolean hasBegun;

    private long nextSeq;
    private long start;
    private long end;
    private int bytes;

    /** Each partition occurs once, and is refused already if it does not exist. */
    public StreamRead(String stream, List<PartitionRead> partitions, Readers readers) {
        this.stream = stream;
        this.partitions = partitions;

        this.readers = readers;
        this.ranges = readers.consumers.ranges;
    }

    public long start() {
        return start;
    }

    /** The offset that tells a partition's consumer that it has read everything. */
    public long highWatermark(PartitionRead read) {
        return Math.max(end, read.offset);
    }

    /** The read that goes on from this finished one, or null if that got to the stream's end or failed. */
    @Nullable
    StreamRead sequel() {
        return isCaughtUp() || bytes == 0 || hasError()
                ? null
                : new StreamRead(
                        stream,
                        partitions.stream()
                                .map(read -> new PartitionRead(
                                        read.partition,
                                        Math.max(read.offset, read.batches.nextOffset()),
                                        read.maxBytes,
                                        readers.pool))
                                .toList(),
                        readers);
    }

    boolean asksTheSameAs(StreamRead other) {
        return stream.equals(other.stream) && !other.hasError() && places().equals(other.places());
    }

    int bytes() {
        return bytes;
    }

    /**
     * Reads on, and returns whether waiting for new records could add to the answer.
     *
     * @param room the bytes that the answer may still grow by, except that an empty answer takes one record of any size
     */
    boolean read(int room, boolean isAnswerEmpty) {

        end = ranges.end(stream);
        if (!hasBegun) {
            begin(ranges.durableSeq());
        }
        nextSeq = Math.max(nextSeq, Math.min(end, ranges.searchFrom(stream, nextSeq)));
        if (wanted.length > 0 && nextSeq < end) {
            scan(room, isAnswerEmpty);
        }
        refuseRemoved(); // Retention may have overtaken the read.

        return isCaughtUp();
    }

    /** Moves every partition's consumer past all that was read. */
    void finish() {
        long lastSeq = Math.min(nextSeq, end) - 1;
        for (PartitionRead read : partitions) {
            if (read.error() == null && lastSeq >= Math.max(1, read.offset)) {
                try {
                    read.batches.passOver(lastSeq);
                } catch (HeadraceException noMemory) {
                    return; // The next fetch reads that stretch again.
                }
            }
        }
    }

    private boolean isCaughtUp() {
        return nextSeq >= end && !hasError();
    }

    private boolean hasError() {
        return partitions.stream().anyMatch(read -> read.error() != null);
    }

    private Set<List<Number>> places() {
        return partitions.stream()
                .map(read -> List.<Number>of(read.partition, read.offset, read.maxBytes))
                .collect(Collectors.toSet());
    }

    private void begin(long durableSeq) {
        hasBegun = true;
        refuseRemoved();
        nextSeq = durableSeq + 1;
        for (PartitionRead read : partitions) {
            if (read.error() == null && read.offset > durableSeq + 1) {
                read.refuse(new OffsetOutOfRangeException("The offset is after the journal's end."));
            } else if (read.error() == null) {
                wanted = Arrays.copyOf(wanted, Math.max(wanted.length, read.partition + 1));
                wanted[read.partition] = read;
                nextSeq = Math.min(nextSeq, read.offset);
            }
        }
    }

    private void refuseRemoved() {
        start = ranges.start(stream);
        for (PartitionRead read : partitions) {
            if (read.error() == null && read.offset < start) {
                read.refuse(new OffsetOutOfRangeException("Retention has removed records after the offset."));
            }
        }
    }

    private void scan(int room, boolean isAnswerEmpty) {
        StreamCursor cursor = null;
        long firstSeq = nextSeq;
        try {
            cursor = readers.take(stream, nextSeq);
            copy(cursor, bytes + room, isAnswerEmpty);
            readers.giveBack(cursor);
            cursor = null;
        } catch (RemovedException overtaken) {
            LOG.debug(
                    "Retention removed a segment during a fetch",
                    overtaken); // The stream's start says whether it lost anything.
        } catch (DamageException damage) {
            if (damage.firstSeq() >= end) {
                nextSeq = end;
            } else if (nextSeq == firstSeq && bytes == 0) {
                fail(new CorruptRecordException(damage.getMessage()));
            }
        } catch (IOException e) {
            fail(new KafkaStorageException(e.toString()));
        } catch (HeadraceException e) {
            if (e.code() != ErrorCode.OVERLOADED) { // Short of memory, the answer holds what it has so far.
                throw e;
            }
        } finally {
            CloseHelper.quietClose(cursor);
        }
    }

    private void copy(StreamCursor cursor, int maxBytes, boolean isAnswerEmpty) throws IOException {
        CommitRecords record = cursor.record;
        boolean takesAny = isAnswerEmpty;
        for (int seen = 0; seen < MAX_RECORDS && nextSeq < end; seen++) {
            if (!cursor.seek(nextSeq) || record.seq() >= end) {
                nextSeq = end;
                return;
            }
            int partition = cursor.partitioner.partitionOf(record);
            PartitionRead read = partition < wanted.length ? wanted[partition] : null;
            if (read == null && cursor.partitioner.wasProduced()) {
                nextSeq = cursor.skipBatch();
                continue;
            }
            if (read != null && record.seq() >= read.offset) {
                Message message = cursor.message.load(record, cursor.partitioner);
                if (!takesAny
                        && (BatchWriter.sizeOf(message) > maxBytes - bytes
                                || !read.batches.hasRoom(message, read.maxBytes))) {
                    return;
                }
                int before = read.batches.length();
                read.batches.add(message);
                bytes += read.batches.length() - before;
                takesAny = false;
            }
            nextSeq = record.seq() + 1;
        }
    }

    private void fail(ApiException reason) {
        LOG.warn("A consumer cannot read stream '{}' from offset {}: {}", stream, nextSeq, reason.getMessage());
        partitions.forEach(read -> read.refuse(reason));
    }
}
