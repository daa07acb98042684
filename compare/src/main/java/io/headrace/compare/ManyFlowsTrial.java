package io.headrace.compare;

import static java.util.Objects.requireNonNull;

import io.headrace.bench.Run;
import io.headrace.bench.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Measures what flows cost when there are many: busy ones, ones whose streams are quiet, and idle ones. */
record ManyFlowsTrial(Path folder, Rounds rounds, ComparisonPlan plan, Results results) {
    static final String ONE = "Headrace, 1 flow";
    static final String MANY = "Headrace, 50 flows";

    private static final int FLOWS = 50;
    private static final Workload WORK = new Workload(FLOWS, 500, Trials.RECORD_BYTES);

    /** With rounds of two seconds, the threads that started the flows have a minute and a half to end. */
    private static final int SETTLING_ROUNDS = 45;

    private static final int WATCHED_ROUNDS = 10;
    private static final double MEGABYTES_PER_MEBIBYTE = 1.048576;

    void run(int idleFlows) throws IOException, InterruptedException {
        compareCpu(Measure.SPREAD_CPU, true);
        compareCpu(Measure.UNREAD_CPU, false);
        watchIdle(idleFlows);
    }

    private void compareCpu(Measure measure, boolean feedsFlows) throws IOException, InterruptedException {
        try (ManyFlowsSubject one = ManyFlowsSubject.start(ONE, folder, 1, feedsFlows);
                ManyFlowsSubject many = ManyFlowsSubject.start(MANY, folder, FLOWS, feedsFlows)) {
            Map<String, ManyFlowsSubject> servers = Map.of(ONE, one, MANY, many);
            Rounds.Turn turn =
                    name -> rounds.load(requireNonNull(servers.get(name)), WORK, Run.AT_PEAK, plan.maxBytes());
            rounds.byTurns(measure.title, List.of(ONE, MANY), plan.warmUps(), 0, turn);
            rounds.byTurns(measure.title, List.of(ONE, MANY), 0, plan.rounds(), name -> {
                Rounds.Round round = turn.take(name);
                Duration cpu = requireNonNull(servers.get(name)).roundCpu();
                results.add(measure, name, (double) cpu.toNanos() / round.run().records());
                return round;
            });
        }
    }

    private void watchIdle(int flows) throws IOException {
        try (ManyFlowsSubject server = ManyFlowsSubject.start(Contenders.HEADRACE, folder, flows, false)) {
            LockSupport.parkNanos(plan.duration().multipliedBy(SETTLING_ROUNDS).toNanos());
            Duration before = server.usage.cpuTime();
            long started = System.nanoTime();
            LockSupport.parkNanos(plan.duration().multipliedBy(WATCHED_ROUNDS).toNanos());
            double share = (double) server.usage.cpuTime().minus(before).toNanos() / (System.nanoTime() - started);
            results.add(Measure.IDLE_FLOWS_CPU, server.name, 100 * share);
            results.add(Measure.IDLE_FLOWS_THREADS, server.name, (double) server.usage.threads());
            results.add(
                    Measure.IDLE_FLOWS_RESIDENT,
                    server.name,
                    server.usage.residentMebibytes() * MEGABYTES_PER_MEBIBYTE);
        }
    }
}
