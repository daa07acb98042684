package io.headrace.compare;

import io.headrace.bench.LossCheck;
import io.headrace.bench.Run;
import io.headrace.bench.Subject;
import io.headrace.bench.Workload;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes contenders through rounds by turns, so that a noisy moment falls on all, and checks each round for losses. */
final class Rounds {
    private static final Logger LOG = LoggerFactory.getLogger(Rounds.class);
    private static final String STREAM = "bench-compare";

    /** One contender's round, and how long it then took to settle and to be read back. */
    record Round(Run.RunResult run, double settleSeconds, double readSeconds) {}

    /** Runs one round of a contender. */
    @FunctionalInterface
    interface Turn {
        Round take(String name) throws IOException, InterruptedException;
    }

    private final EventLoop loop;
    private final ComparisonPlan plan;
    private final Results results;

    Rounds(EventLoop loop, ComparisonPlan plan, Results results) {
        this.loop = loop;
        this.plan = plan;
        this.results = results;
    }

    /** Returns each contender's counted rounds. */
    Map<String, List<Round>> byTurns(String title, List<String> names, int warmUps, int counted, Turn turn)
            throws IOException, InterruptedException {
        Map<String, List<Round>> rounds = new LinkedHashMap<>();
        for (int i = 1 - warmUps; i <= counted; i++) {
            for (String name : names) {
                Round round = turn.take(name);
                if (i > 0) {
                    rounds.computeIfAbsent(name, unused -> new ArrayList<>()).add(round);
                }
                Histogram micros = round.run.latencyMicros();
                LOG.info(
                        "{}, {}: {} took {} records/s; p50 {} us, p99.9 {} us",
                        title,
                        i > 0 ? "round " + i : "warm-up",
                        name,
                        Math.round(round.run.recordsPerSecond()),
                        micros.getValueAtPercentile(50),
                        micros.getValueAtPercentile(99.9));
            }
        }
        return rounds;
    }

    Round load(Subject subject, Workload work, double rate, long maxBytes) throws IOException, InterruptedException {
        System.gc(); // So that the generator does not pause within the round.
        subject.mark(STREAM);
        Run.RunResult run = new Run(loop, work, rate, plan.duration(), maxBytes).against(subject, STREAM);
        long answered = System.nanoTime();
        subject.settle(run);
        long settled = System.nanoTime();
        LossCheck check = new LossCheck(work, run.acknowledged());
        subject.readBack(STREAM, check);
        long read = System.nanoTime();
        if (!(subject instanceof BareNetty)) {
            results.count(subject.name, run.records(), check);
        }
        subject.discard(STREAM);
        return new Round(run, (settled - answered) / 1e9, (read - settled) / 1e9);
    }
}
