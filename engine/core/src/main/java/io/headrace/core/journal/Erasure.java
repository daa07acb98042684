package io.headrace.core.journal;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What one erase changes in the journal. It holds sequences and names, and nothing of the records or of the expression.
 *
 * @param removed the records that go
 * @param stripped the change records that stay, but lose their before image
 * @param transactionEnds the records that now end their source transaction, because its last records go
 * @param offsets by name, source offsets that were stored with a removed record, and the sequence before which they are obsolete
 * @param streams the streams that have removed or stripped records
 */
public record Erasure(
        SeqSet removed,
        SeqSet stripped,
        SeqSet transactionEnds,
        Map<String, Long> offsets,
        Map<String, StreamLoss> streams) {
    /** How many records a stream loses, and the last sequence that is removed from it or stripped. */
    public record StreamLoss(long records, long lastSeq) {}

    public static Erasure empty() {
        return new Erasure(new SeqSet(), new SeqSet(), new SeqSet(), new TreeMap<>(), new TreeMap<>());
    }

    public static Erasure read(DataInput in) throws IOException {
        Erasure erasure = new Erasure(
                SeqSet.read(in), SeqSet.read(in), SeqSet.read(in), new LinkedHashMap<>(), new LinkedHashMap<>());
        for (int left = in.readInt(); left > 0; left--) {
            erasure.offsets.put(in.readUTF(), in.readLong());
        }
        for (int left = in.readInt(); left > 0; left--) {
            erasure.streams.put(in.readUTF(), new StreamLoss(in.readLong(), in.readLong()));
        }
        return erasure;
    }

    public void write(DataOutput out) throws IOException {
        removed.write(out);
        stripped.write(out);
        transactionEnds.write(out);
        out.writeInt(offsets.size());
        for (Map.Entry<String, Long> offset : offsets.entrySet()) {
            out.writeUTF(offset.getKey());
            out.writeLong(offset.getValue());
        }
        out.writeInt(streams.size());
        for (Map.Entry<String, StreamLoss> stream : streams.entrySet()) {
            out.writeUTF(stream.getKey());
            out.writeLong(stream.getValue().records());
            out.writeLong(stream.getValue().lastSeq());
        }
    }

    /** Whether the erase changes a record in this range, both ends included. */
    public boolean touches(long firstSeq, long lastSeq) {
        return removed.intersects(firstSeq, lastSeq)
                || stripped.intersects(firstSeq, lastSeq)
                || transactionEnds.intersects(firstSeq, lastSeq);
    }

    /** The last sequence that the erase changes, or 0. */
    public long lastSeq() {
        return Stream.of(removed, stripped, transactionEnds)
                .mapToLong(SeqSet::last)
                .max()
                .orElse(0);
    }
}
