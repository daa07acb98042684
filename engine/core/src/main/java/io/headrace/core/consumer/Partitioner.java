package io.headrace.core.consumer;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.record.TableAttributes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says which partition each record of one stream is in. For one thread. */
public final class Partitioner {
    /** On a record that a Kafka client produced, this internal attribute names the stream, so that a copy elsewhere does not count. */
    public static final String PRODUCED = HeaderMap.INTERNAL_PREFIX + "kafka";

    /** The attribute with the partition that the producer chose. */
    public static final String PARTITION = "partition";

    private static final AttributeName TABLE = new AttributeName(TableAttributes.TABLE);
    private static final int NOT_PRODUCED = -1;

    private final String stream;
    private final List<Partitions.Spread> spreads;
    private final @Nullable Evaluator[] keys;
    private final FlowRecord view = new FlowRecord(Route.NONE);
    private final TextBuffer key = new TextBuffer();
    private final Value table = new Value();
    private boolean hasKey;
    private long batchStamp;
    private int produced = NOT_PRODUCED;

    Partitioner(String stream, List<Partitions.Spread> spreads) {
        this.stream = stream;
        this.spreads = spreads;
        this.keys = spreads.stream()
                .map(spread ->
                        spread.key() == null ? null : spread.key().expression().compile())
                .toArray(Evaluator[]::new);
    }

    public int partitionOf(RecordView record) {
        HeaderMap shared = record.sharedHeaders();
        if (shared.stamp() == 0 || shared.stamp() != batchStamp) {
            batchStamp = shared.stamp();
            produced = stream.equals(shared.get(PRODUCED))
                    ? Integer.parseInt(requireNonNull(shared.get(PARTITION)))
                    : NOT_PRODUCED;
        }
        hasKey = false;
        return produced != NOT_PRODUCED ? produced : spread(record);
    }

    /** Whether a Kafka client produced the last record. */
    public boolean wasProduced() {
        return produced != NOT_PRODUCED;
    }

    /** What the key expression gave for the last record, or null. */
    public @Nullable TextBuffer key() {
        return hasKey ? key : null;
    }

    private int spread(RecordView record) {
        int era = spreads.size() - 1;
        while (record.seq() <= spreads.get(era).afterSeq()) {
            era--;
        }
        int count = spreads.get(era).count();
        Evaluator expression = keys[era];
        if (expression != null) {
            try {
                Value value = expression.evaluate(view.load(record));
                hasKey = !value.isNull();
                return hasKey ? bucketOf(value.writeText(key.clear()), count) : 0;
            } catch (RecordFault hasNoKey) {
                return 0;
            }
        }
        if (count > 1 && view.load(record).attributes().isChange()) { // The changes of one table must stay in order.
            return bucketOf(view.attribute(TABLE, table).writeText(key.clear()), count);
        }
        return (int) (record.seq() % count);
    }

    /** MurmurHash2 with the seed of Kafka's Java producer, so that a key has one partition whichever way its records come. */
    static int bucketOf(TextBuffer bytes, int count) {
        int multiplier = 0x5bd1e995;
        int hash = 0x9747b28c ^ bytes.length();
        int at = 0;
        for (; at <= bytes.length() - Integer.BYTES; at += Integer.BYTES) {
            int word = bytes.view().getInt(at, LITTLE_ENDIAN) * multiplier;
            hash = (hash * multiplier) ^ ((word ^ (word >>> 24)) * multiplier);
        }
        if (at < bytes.length()) {
            for (int i = at; i < bytes.length(); i++) {
                hash ^= (bytes.array()[i] & 0xFF) << (Byte.SIZE * (i - at));
            }
            hash *= multiplier;
        }
        hash = (hash ^ (hash >>> 13)) * multiplier;
        return ((hash ^ (hash >>> 15)) & Integer.MAX_VALUE) % count;
    }
}
