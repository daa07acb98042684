package io.headrace.core.consumer;

import io.headrace.core.flow.Services;
import io.headrace.core.journal.Holds;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.sequencer.Ledger;
import java.io.IOException;
import java.util.List;
import java.util.function.ToLongFunction;

/** All that a server keeps for consumers. Safe for any thread. */
public final class Consumers {
    public final Partitions partitions;
    public final StreamRanges ranges;
    public final Groups groups;
    public final Arrivals arrivals;
    public final JournalReader reader;
    private volatile boolean isServed;

    /** Journals the partition rules if they have changed, so call it before any source is open. */
    public Consumers(
            List<PartitionRule> rules, Services services, Ledger ledger, JournalReader reader, Arrivals arrivals)
            throws IOException {
        this.reader = reader;
        this.arrivals = arrivals;
        this.partitions = new Partitions(rules, services, ledger);
        this.ranges = new StreamRanges(services, ledger, reader);
        this.groups = new Groups(services, partitions, ranges, reader);
    }

    /** Says that a listener serves consumers, which may keep offsets of their own. */
    public void noteServed() {
        isServed = true;
    }

    /** Adds the groups that hold retention to what else does. While there may be consumers, it notes what each stream loses. */
    public Holds holdsBeside(Holds others) {
        return new Holds() {
            @Override
            public List<String> release(Stretch stretch) throws IOException {
                List<String> holders = groups.holders(stretch.lastSeq(), stream -> true);
                holders = holders.isEmpty() ? others.release(stretch) : holders;
                if (holders.isEmpty() && (isServed || !groups.isEmpty())) {
                    ranges.beforeRemoval(stretch.lastSeq());
                } else if (holders.isEmpty()) {
                    ranges.noteUnknown(stretch.lastSeq());
                }
                return holders;
            }

            @Override
            public List<String> release(String stream, Stretch stretch) throws IOException {
                List<String> holders = groups.holders(stretch.lastSeq(), stream::equals);
                return holders.isEmpty() ? others.release(stream, stretch) : holders;
            }

            @Override
            public List<String> foresee(ToLongFunction<String> throughSeq) throws IOException {
                return others.foresee(throughSeq);
            }
        };
    }
}
