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
    private static final int[] COUNTS = {1, 2, 3, 8};

    /** The stage has no keys. */
    public record Config() {}

    final int count;

    /** Whether the stage asks for several copies, which then take single records. Otherwise copies take whole batches. */
    private final boolean takeSingleRecords;

    private final boolean sharesThreads;
    private final Set<Thread> used = ConcurrentHashMap.newKeySet();

    Workers(long seed, int count) {
        super("workers", Config.class, "Notes the threads that run it.");
        this.count = count;
        takeSingleRecords = Math.floorMod(seed, 2 * COUNTS.length) >= COUNTS.length;
        sharesThreads = Math.floorMod(seed, 4 * COUNTS.length) >= 2 * COUNTS.length;
    }

    static int countOf(long seed) {
        return COUNTS[Math.floorMod(seed, COUNTS.length)];
    }

    @Override
    public Needs needs(Config config) {
        return new Needs(takeSingleRecords ? count + 1 : 0, false);
    }

    /** Some seeds run the stage on the shared pool, and the others on threads of its own. */
    @Override
    public boolean onlyComputes(Config config) {
        return sharesThreads;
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
