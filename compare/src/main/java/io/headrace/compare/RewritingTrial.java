package io.headrace.compare;

import io.headrace.bench.Run;
import io.headrace.engine.io.Disk;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Measures ingest while a closed segment is being rewritten, beside ingest with nothing to rewrite. {@code compression: none}
 * would not be such a baseline, because it still rewrites segments for their index.
 *
 * <p>Both kinds of round run on one server, and start just after a roll. One starts as soon as the rewrite has begun, and the
 * other once it has ended. A round fits in the new segment, so neither has a roll in it.
 */
record RewritingTrial(JournalTrials trials) {
    static final String REWRITING = "Headrace, rewriting";
    static final String AT_REST = "Headrace, nothing to rewrite";

    private static final Logger LOG = LoggerFactory.getLogger(RewritingTrial.class);
    private static final String STREAM = "orders";

    /** Light enough that the rewrite keeps up with it, which it does not with the batches. */
    private static final int SINGLES_PER_SECOND = 2000;

    /** A segment is filled in steps of this share of a round, so at most that much spills into the next segment. */
    private static final int FILLING_STEPS = 16;

    /** A rewrite ends by deleting the old file. The file system's work for that must not fall into the baseline. */
    private static final Duration SETTLING = Duration.ofMillis(500);

    /** One kind of load. {@code rate} is in records a second. */
    private record Load(Measure measure, Posts posts, double rate, ToDoubleFunction<Run.RunResult> figure) {}

    void run() throws IOException, InterruptedException {
        ComparisonPlan plan = trials.plan();
        Posts batches = Posts.orders(STREAM, Trials.BATCHES, plan.maxBytes());
        long singlesBytes = plan.duration().toMillis() * SINGLES_PER_SECOND / 1000 * Bodies.ORDER_BYTES;
        // Each single request also stores its headers, so fewer of them fit in the segment.
        Posts singles = Posts.orders(STREAM, Trials.SINGLES, Math.min(singlesBytes, plan.maxBytes() / 4));
        // With rounds of the default size, this is the default of 256 MiB.
        long segmentKibibytes = Math.min(plan.maxBytes() * 4 / 3, 1L << 30) >> 10;
        try (JournalServer server = trials.start("journal: {segmentBytes: %dKiB}".formatted(segmentKibibytes))) {
            Load peak = new Load(Measure.JOURNAL_INGEST, batches, Run.AT_PEAK, Run.RunResult::recordsPerSecond);
            compare(server, batches, peak, (plan.warmUps() + 1) / 2);
            double half = trials.results().median(Measure.JOURNAL_INGEST, AT_REST) / 2;
            compare(server, batches, new Load(Measure.JOURNAL_BATCHES_TAIL, batches, half, RewritingTrial::p99), 0);
            Load light = new Load(Measure.JOURNAL_SINGLES_TAIL, singles, SINGLES_PER_SECOND, RewritingTrial::p99);
            compare(server, batches, light, (plan.warmUps() + 1) / 2);
        }
    }

    private void compare(JournalServer server, Posts filling, Load load, int warmUps)
            throws IOException, InterruptedException {
        trials.rounds()
                .byTurns(
                        load.measure().title,
                        List.of(REWRITING, AT_REST),
                        warmUps,
                        trials.plan().rounds(),
                        name -> take(name, server, filling, load))
                .forEach((name, all) -> all.forEach(round ->
                        trials.results().add(load.measure(), name, load.figure().applyAsDouble(round.run()))));
    }

    private Rounds.Round take(String name, JournalServer server, Posts filling, Load load)
            throws IOException, InterruptedException {
        boolean rewrites = name.equals(REWRITING);
        SegmentFolders segments = server.segments;
        Posts posts = load.posts();
        System.gc(); // So that the generator does not pause within the round.
        server.admin().mark(STREAM);
        for (File open = segments.open(); segments.open().equals(open); ) {
            server.send(filling, Math.max(1, filling.size() / FILLING_STEPS));
        }
        if (rewrites) {
            JournalServer.await("begin a rewrite", 1, () -> segments.isRewriting() || segments.isAllRewritten());
        } else {
            JournalServer.await("end its rewrite", 20, () -> segments.isAllRewritten() && !segments.isRewriting());
            new Disk().syncFolder(segments.journal());
            LockSupport.parkNanos(SETTLING.toNanos());
        }
        Run.RunResult run =
                server.load(posts, posts.size(), load.rate(), trials.plan().duration());
        if (rewrites && segments.isAllRewritten()) {
            LOG.warn("The rewrite ended before the round did, so the round understates its cost.");
        }
        server.awaitRewritten();
        BodyDigest sent = filling.takeSent();
        sent.addAll(posts.takeSent());
        trials.results().count(name, sent.lossesIn(server.read(STREAM)));
        server.admin().discard(STREAM);
        return new Rounds.Round(run, 0, 0);
    }

    private static double p99(Run.RunResult run) {
        return (double) run.latencyMicros().getValueAtPercentile(99);
    }
}
