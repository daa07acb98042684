package io.headrace.core.consumer;

import static java.util.Objects.requireNonNull;

import io.headrace.core.flow.FlowJournal;
import io.headrace.core.flow.Services;
import io.headrace.core.sequencer.Ledger;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of every stream, through the journal's history. The config's rules are journaled whenever they change, so a record
 * is in the same partition on every read. Safe for any thread.
 */
public final class Partitions {
    private static final String RULES = "partition-rules";
    private static final String TOPIC_PREFIX = "topic/";

    /** The rules for the records after a sequence. */
    private record Era(long afterSeq, List<PartitionRule> rules) {}

    /** One stream's partitions for the records after a sequence. */
    record Spread(long afterSeq, int count, @Nullable PartitionKey key) {}

    private final FlowJournal journal;
    private final Ledger ledger;
    private final int mostCreated;
    private final List<Era> eras = new ArrayList<>(List.of(new Era(0, List.of())));

    /** The topics that clients have created, with their counts. */
    private final Map<String, Integer> created = new ConcurrentHashMap<>();

    /** Call it before any source is open. */
    Partitions(List<PartitionRule> rules, Services services, Ledger ledger) throws IOException {
        this.journal = services.journal();
        this.ledger = ledger;
        this.mostCreated = services.limits().streams();
        for (String name : journal.names(TOPIC_PREFIX)) {
            created.put(name.substring(TOPIC_PREFIX.length()), (int)
                    requireNonNull(journal.document(name)).whole("count"));
        }
        StoredDocument stored = journal.document(RULES);
        for (StoredDocument era : stored == null ? List.<StoredDocument>of() : stored.objects("eras")) {
            eras.add(new Era(
                    era.whole("afterSeq"),
                    era.objects("rules").stream().map(PartitionRule::from).toList()));
        }
        if (!documents(rules).equals(documents(eras.get(eras.size() - 1).rules()))) {
            long afterSeq = services.history().durableSeq();
            eras.removeIf(era -> era.afterSeq() == afterSeq);
            eras.add(new Era(afterSeq, rules));
            journal.put(
                    RULES,
                    Documents.object(
                            "eras",
                            eras.stream()
                                    .map(era -> Documents.object(
                                            "afterSeq", era.afterSeq(), "rules", documents(era.rules())))
                                    .toList()));
        }
    }

    /** The most partitions that the stream has ever had, since each may still hold records. */
    public int count(String stream) {
        int count = 1;
        for (Era era : eras) {
            count = Math.max(count, spread(era, stream).count());
        }
        return count;
    }

    public boolean exists(String stream) {
        return created.containsKey(stream) || ledger.exists(stream);
    }

    /** The streams that have had a record or were created, without the flows' private ones. */
    public SortedSet<String> streams() {
        SortedSet<String> streams = new TreeSet<>(ledger.streamTotals().keySet());
        streams.addAll(created.keySet());
        streams.removeIf(stream -> !Names.isValid(stream));
        return streams;
    }

    /** The count that the config gives a stream now, if it gives one. */
    public OptionalInt configuredCount(String stream) {
        return ruleOf(eras.get(eras.size() - 1), stream).stream()
                .mapToInt(PartitionRule::count)
                .findFirst();
    }

    /** Creates an empty stream, and returns false if it exists. */
    public synchronized boolean create(String stream, int count) throws IOException {
        if (exists(stream)) {
            return false;
        }
        if (created.size() >= mostCreated) {
            throw new HeadraceException(
                    ErrorCode.TOO_MANY_STREAMS,
                    "Clients have created limits.streams (" + mostCreated + ") topics. Raise the limit.");
        }
        journal.put(TOPIC_PREFIX + stream, Documents.object("count", count));
        created.put(stream, count);
        return true;
    }

    public Partitioner partitioner(String stream) {
        return new Partitioner(
                stream, eras.stream().map(era -> spread(era, stream)).toList());
    }

    private Spread spread(Era era, String stream) {
        return ruleOf(era, stream)
                .map(rule -> new Spread(era.afterSeq(), rule.count(), rule.key()))
                .orElseGet(() -> new Spread(era.afterSeq(), created.getOrDefault(stream, 1), null));
    }

    private static Optional<PartitionRule> ruleOf(Era era, String stream) {
        return era.rules().stream()
                .filter(rule -> rule.streams().matches(stream))
                .max(Comparator.comparingInt(rule -> rule.streams().specificity()));
    }

    private static List<Map<String, Object>> documents(List<PartitionRule> rules) {
        return rules.stream().map(PartitionRule::document).toList();
    }
}
