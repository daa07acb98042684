package io.headrace.core.flow;

import io.headrace.core.journal.JournalBound;
import io.headrace.core.schedule.Recount;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.record.JournalTime;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** Counts the records that each flow has yet to deliver, in one pass over the journal for all flows. Safe for any thread. */
final class Backlogs {
    /** Where a flow is, and which streams it delivers. */
    record FlowPlace(String flow, long deliveredSeq, Predicate<String> streams) {}

    /** {@code oldestMicros} is when the oldest waiting record was journaled. */
    private record Backlog(long records, long oldestMicros) {}

    private static final Backlog NONE = new Backlog(0, 0);

    private final Services services;
    private final Collection<Flow> flows;
    private final Recount recount = new Recount("flow-backlogs", this::count);
    private volatile Map<String, Backlog> counted = Map.of();

    Backlogs(Services services, Collection<Flow> flows) {
        this.services = services;
        this.flows = flows;
    }

    /** Counts again, unless that was done too recently for what it costs. */
    void refresh() {
        recount.refresh();
    }

    long records(FlowPlace place) {
        return of(place).records();
    }

    /** The age of the oldest waiting record, or 0 if there is none. */
    long ageMillis(FlowPlace place) {
        Backlog backlog = of(place);
        return backlog.records() == 0
                ? 0
                : Math.max(0, JournalTime.micros(services.clock().instant()) - backlog.oldestMicros()) / 1000;
    }

    private Backlog of(FlowPlace place) {
        return isBehind(place) ? counted.getOrDefault(place.flow(), NONE) : NONE;
    }

    private boolean isBehind(FlowPlace place) {
        return services.history().hasRecordsAfter(place.deliveredSeq(), place.streams());
    }

    /** Goes from the flow that is furthest ahead to the one furthest behind, so that each stretch is counted once. */
    private void count() {
        List<FlowPlace> places = flows.stream()
                .map(Flow::place)
                .filter(this::isBehind)
                .sorted(Comparator.comparingLong(FlowPlace::deliveredSeq).reversed())
                .toList();
        Map<String, Long> byStream = new HashMap<>();
        Map<String, Backlog> found = new HashMap<>();
        long durableSeq = services.history().durableSeq();
        long throughSeq = durableSeq;
        try {
            for (FlowPlace place : places) {
                long afterSeq =
                        Math.max(place.deliveredSeq(), services.history().firstSeq() - 1);
                if (afterSeq < throughSeq) {
                    services.history()
                            .reader()
                            .count(afterSeq, throughSeq)
                            .forEach((stream, records) -> byStream.merge(stream, records, Long::sum));
                    throughSeq = afterSeq;
                }
                long records = byStream.entrySet().stream()
                        .filter(each -> place.streams().test(each.getKey()))
                        .mapToLong(Map.Entry::getValue)
                        .sum();
                found.put(
                        place.flow(),
                        records == 0
                                ? NONE
                                : new Backlog(records, oldestMicros(afterSeq, durableSeq, place.streams())));
            }
        } catch (IOException
                | HeadraceException e) { // The flows that are further behind report the cause when they meet it.
            LoggerFactory.getLogger(Backlogs.class).debug("The waiting records cannot be counted", e);
            counted.forEach(found::putIfAbsent);
        }
        counted = found;
    }

    private long oldestMicros(long afterSeq, long throughSeq, Predicate<String> streams) throws IOException {
        long[] micros = {JournalTime.micros(services.clock().instant())};
        services.history().reader().scan(JournalBound.afterSeq(afterSeq), throughSeq, streams, (record, epoch) -> {
            micros[0] = record.receivedAt().micros();
            return false;
        });
        return micros[0];
    }
}
