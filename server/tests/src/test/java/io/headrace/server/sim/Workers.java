package io.headrace.server.sim;

import io.headrace.engine.config.Described;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.Route;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How many stage workers a seed's flow has, and a stage that notes which of them were given records. The workers are real
 * threads that race each other. A seed still repeats exactly, because the flow takes their results in journal order.
 */
final class Workers extends Described<Workers.Config> implements StageType<Workers.Config> {
    private static final int MOST = 4;

    /** The stage has no keys. */
    public record Config() {}

    final int count;

    /** Whether the workers take turns record by record, as for a stage that waits. Otherwise they take whole batches. */
    private final boolean takeSingleRecords;

    private final Set<Thread> used = ConcurrentHashMap.newKeySet();

    Workers(long seed) {
        super("workers", Config.class, "Notes the threads that run it.");
        count = 1 + Math.floorMod(seed, MOST);
        takeSingleRecords = Math.floorMod(seed, 2 * MOST) >= MOST;
    }

    @Override
    public Needs needs(Config config) {
        return new Needs(takeSingleRecords ? count : 0, false);
    }

    @Override
    public Stage create(Config config, Route route) {
        return (record, out) -> {
            used.add(Thread.currentThread());
            out.emit(record);
        };
    }

    /** Returns how many workers have had a record since the last call. */
    int takeUsed() {
        int threads = used.size();
        used.clear();
        return threads;
    }
}
