package io.headrace.core.sequencer;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.kit.Io;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far each named source has got, and who may advance it. For one thread. Nothing is evicted,
 * since a forgotten producer would send everything again.
 */
final class PositionTable {
    private static final class PositionEntry {
        byte[] value = new byte[0];
        long lastSeq;

        @Nullable
        Claim holder;
    }

    private final Map<String, PositionEntry> entries = new HashMap<>();
    private final int limit;
    private int producers;

    PositionTable(int limit) {
        this.limit = limit;
    }

    /** Grants the position to this claim. Returns the refusal if it cannot, or else null. */
    @Nullable
    HeadraceException grant(Claim claim) {
        if (producers >= limit && !entries.containsKey(claim.name())) {
            return new HeadraceException(
                    ErrorCode.TOO_MANY_PRODUCERS,
                    "This producer would be one more than limits.producers (" + limit
                            + "). Reuse a name or raise the limit.");
        }
        PositionEntry entry = entry(claim.name());
        entry.holder = claim;
        claim.position = entry.value;
        claim.lastSeq = entry.lastSeq;
        return null;
    }

    boolean isHeldBy(Claim claim) {
        return entry(claim.name()).holder == claim;
    }

    void revoke(Claim claim) {
        if (isHeldBy(claim)) {
            entry(claim.name()).holder = null;
        }
    }

    /** Stores a position that came with {@code count} records from {@code firstSeq}. */
    void advance(String name, byte[] value, long firstSeq, int count) {
        if (value.length == 0 && name.startsWith(StoredPosition.FLOW_PREFIX)) {
            entries.remove(name);
            return;
        }
        PositionEntry entry = entry(name);
        entry.value = value;
        if (count > 0) {
            entry.lastSeq = firstSeq + count - 1;
        }
    }

    Map<String, StoredPosition> ofFlows() {
        Map<String, StoredPosition> found = new HashMap<>();
        entries.forEach((name, entry) -> {
            if (name.startsWith(StoredPosition.FLOW_PREFIX) && entry.value.length > 0) {
                found.put(
                        name.substring(StoredPosition.FLOW_PREFIX.length()),
                        new StoredPosition(entry.value, entry.lastSeq));
            }
        });
        return found;
    }

    /** Returns what writes the table as it is now. A value's bytes never change, so they are not copied. */
    Io.Consumer<DataOutput> snapshot() {
        List<Map.Entry<String, StoredPosition>> stored = entries.entrySet().stream()
                .filter(named -> named.getValue().value.length > 0)
                .map(named ->
                        Map.entry(named.getKey(), new StoredPosition(named.getValue().value, named.getValue().lastSeq)))
                .toList();
        return out -> {
            out.writeInt(stored.size());
            for (Map.Entry<String, StoredPosition> named : stored) {
                out.writeUTF(named.getKey());
                out.writeLong(named.getValue().lastSeq());
                out.writeInt(named.getValue().value().length);
                out.write(named.getValue().value());
            }
        };
    }

    void load(DataInput in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            PositionEntry entry = entry(in.readUTF());
            entry.lastSeq = in.readLong();
            entry.value = new byte[in.readInt()];
            in.readFully(entry.value);
        }
    }

    private PositionEntry entry(String name) {
        return entries.computeIfAbsent(name, unused -> {
            producers += name.startsWith(StoredPosition.FLOW_PREFIX) ? 0 : 1;
            return new PositionEntry();
        });
    }
}
