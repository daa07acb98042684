package io.headrace.bench;

import io.netty.channel.EventLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes every subject through the same rounds by turns, so that a noisy moment falls on all, and checks each run for losses. */
final class Benchmark {
    private static final Logger LOG = LoggerFactory.getLogger(Benchmark.class);

    /** How much load there is. {@code rate} is {@link Run#AT_PEAK} to find the peak and measure latency at half of it. */
    record LoadPlan(Workload work, double rate, Duration duration, long maxBytes, int warmUps, int rounds) {}

    private final Map<Subject, SubjectTally> tallies = new LinkedHashMap<>();
    private final String stream = "bench-" + Long.toString(System.currentTimeMillis(), Character.MAX_RADIX);
    private final EventLoop loop;
    private final LoadPlan plan;
    private final HeadraceSubject headrace;
    private final @Nullable FlowTrial flow;
    private final SubjectTally flowTally = new SubjectTally();

    Benchmark(
            EventLoop loop, LoadPlan plan, HeadraceSubject headrace, @Nullable Subject peer, @Nullable FlowTrial flow) {
        this.headrace = headrace;
        this.flow = flow;
        this.loop = loop;
        this.plan = plan;
        tallies.put(headrace, new SubjectTally());
        if (peer != null) {
            tallies.put(peer, new SubjectTally());
        }
    }

    BenchReport run() throws IOException, InterruptedException {
        rounds("warm-up", plan.warmUps(), plan.rate(), (tally, run, allocated) -> {});
        double rate = plan.rate();
        if (rate == Run.AT_PEAK) {
            rounds("peak", plan.rounds(), rate, SubjectTally::addThroughput);
            rate = tallies.values().stream()
                            .mapToDouble(SubjectTally::medianRate)
                            .min()
                            .orElseThrow()
                    / 2;
            // A new pattern of load sends the JIT compiler back to work, which would be measured as latency.
            rounds("open-loop warm-up", (plan.warmUps() + 1) / 2, rate, (tally, run, allocated) -> {});
        }
        rounds("open loop", plan.rate() == Run.AT_PEAK ? 1 : plan.rounds(), rate, (tally, run, allocated) -> {
            tally.addLatency(run);
            if (plan.rate() != Run.AT_PEAK) {
                tally.addThroughput(run, allocated);
            }
        });
        Map<String, SubjectTally> named = new LinkedHashMap<>();
        tallies.forEach((subject, tally) -> named.put(subject.name, tally));
        if (flow != null) {
            named.put(BenchReport.FLOW, flowTally);
        }
        return new BenchReport(headrace.wire(), plan.work(), Math.round(rate), named);
    }

    @FunctionalInterface
    private interface Keeper {
        void keep(SubjectTally tally, Run.RunResult run, OptionalLong allocatedBytes);
    }

    private void deliver(FlowTrial trial, Subject subject, Run.RunResult ingested, Keeper keeper) throws IOException {
        OptionalLong before = subject.allocatedBytes();
        Run.RunResult delivered = trial.deliver(ingested);
        keeper.keep(flowTally, delivered, allocatedSince(before, subject));
        LossCheck check = new LossCheck(plan.work(), delivered.acknowledged());
        trial.readBack(check);
        flowTally.addCheck(delivered, check);
    }

    private static OptionalLong allocatedSince(OptionalLong before, Subject subject) throws IOException {
        return before.isEmpty()
                ? before
                : OptionalLong.of(subject.allocatedBytes().orElseThrow() - before.getAsLong());
    }

    private void rounds(String phase, int count, double rate, Keeper keeper) throws IOException, InterruptedException {
        for (int round = 1; round <= count; round++) {
            for (Map.Entry<Subject, SubjectTally> each : tallies.entrySet()) {
                Subject subject = each.getKey();
                subject.mark(stream);
                OptionalLong before = subject.allocatedBytes();
                Run.RunResult run =
                        new Run(loop, plan.work(), rate, plan.duration(), plan.maxBytes()).against(subject, stream);

                keeper.keep(each.getValue(), run, allocatedSince(before, subject));
                LossCheck check = new LossCheck(plan.work(), run.acknowledged());
                subject.settle(run);
                subject.readBack(stream, check);
                each.getValue().addCheck(run, check);
                if (flow != null && subject instanceof HeadraceSubject) {
                    deliver(flow, subject, run, keeper);
                }
                subject.discard(stream);
                LOG.info(
                        "{} {}/{}: {} took {} records/s, lost {}",
                        phase,
                        round,
                        count,
                        subject.name,
                        Math.round(run.recordsPerSecond()),
                        check.lost());
            }
        }
    }
}
