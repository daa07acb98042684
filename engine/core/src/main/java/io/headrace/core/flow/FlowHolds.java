package io.headrace.core.flow;

import io.headrace.core.journal.Holds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Answers retention for a server's flows. The collections are live views, so the answers follow a reload. */
record FlowHolds(History history, Map<String, Flow> admitted, Set<String> orphans, Supplier<Set<String>> configured)
        implements Holds {
    @Override
    public List<String> release(Stretch stretch) throws IOException {
        if (holders(stretch, flow -> true).isEmpty()) {
            for (Flow flow : admitted.values()) {
                flow.beforeRemoval(stretch.lastSeq());
            }
        }
        return nudged(history.release(stretch.lastSeq(), () -> holders(stretch, flow -> true)));
    }

    @Override
    public List<String> release(String stream, Stretch stretch) throws IOException {
        // Once an idle flow has stored its position, the segment may go whole, which saves rewriting it.
        Predicate<Flow> readers = flow -> flow.reads(stream) || flow.isPast(stretch);
        for (Flow flow : admitted.values()) {
            if (flow.isErrorStream(stream) && holders(stretch, readers).isEmpty()) {
                flow.beforeRemoval(stretch.lastSeq());
            }
        }
        return nudged(history.release(stream, stretch.lastSeq(), () -> holders(stretch, readers)));
    }

    private List<String> nudged(List<String> holders) {
        holders.stream().map(admitted::get).filter(Objects::nonNull).forEach(Flow::nudge);
        return holders;
    }

    @Override
    public List<String> foresee(ToLongFunction<String> throughSeq) throws IOException {
        List<String> warnings = new ArrayList<>();
        for (Flow flow : admitted.values()) {
            warnings.add(flow.foresee(throughSeq));
        }
        warnings.removeIf(String::isEmpty);
        return warnings;
    }

    /** A flow that has not started or has left the config has no known position, so it holds every record. */
    private List<String> holders(Stretch stretch, Predicate<Flow> readers) {
        return Stream.concat(
                        orphans.stream(),
                        configured.get().stream()
                                .filter(id -> Optional.ofNullable(admitted.get(id))
                                        .map(flow -> readers.test(flow) && flow.holds(stretch))
                                        .orElse(true)))
                .toList();
    }
}
