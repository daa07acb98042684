package io.headrace.compare;

import static io.headrace.compare.Contenders.DISK;
import static io.headrace.compare.Contenders.HEADRACE;
import static io.headrace.compare.Contenders.HEADRACE_BULK;
import static io.headrace.compare.Contenders.HEADRACE_OS;
import static io.headrace.compare.Contenders.HEADRACE_TCP;
import static io.headrace.compare.Contenders.KAFKA;
import static io.headrace.compare.Contenders.KAFKA_DEFAULT;
import static io.headrace.compare.Contenders.NETTY;
import static io.headrace.compare.Contenders.REDIS;
import static io.headrace.compare.Contenders.REDIS_DEFAULT;
import static java.util.Objects.requireNonNull;

import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.Run;
import io.headrace.bench.Subject;
import io.headrace.bench.Workload;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The kinds of work, each of which adds its figures to the results. */
final class Trials {
    static final String WATCHED = "Headrace, console open";

    /** The most that one page asks for in a second: to follow live with a filter, and the overview. */
    private static final List<String> CONSOLE_PATHS =
            List.of("/console/api/records?limit=50&where=record:value(%27/total%27)%3C0", "/console/api/overview");

    static final int RECORD_BYTES = 250;
    static final Workload BATCHES = new Workload(8, 500, RECORD_BYTES);
    static final Workload SINGLES = new Workload(64, 1, RECORD_BYTES);
    private static final Workload ONE = new Workload(1, 1, RECORD_BYTES);

    /** Shares of Redis's peak at which latency is charted. */
    private static final List<Double> LOADS = List.of(0.05, 0.1, 0.25, 0.5, 0.75, 0.9);

    private final Contenders contenders;
    private final ComparisonPlan plan;
    private final Results results;
    private final Rounds rounds;
    private final Predicate<String> isWanted;

    Trials(Contenders contenders, EventLoop loop, ComparisonPlan plan, Results results, Predicate<String> isWanted) {
        this.contenders = contenders;
        this.plan = plan;
        this.results = results;
        this.rounds = new Rounds(loop, plan, results);
        this.isWanted = isWanted;
    }

    void batches() throws IOException, InterruptedException {
        var peak = throughput(Measure.BATCHES, BATCHES, HEADRACE_BULK);
        peak.keySet().retainAll(Set.of(HEADRACE, REDIS, KAFKA));
        add(Measure.REPLAY, peak, round -> round.run().records() / round.readSeconds());
        addTail(Measure.BATCHES_TAIL, Measure.BATCHES, offer(Measure.BATCHES, BATCHES, 0.5, plan.rounds()));
    }

    void singles() throws IOException, InterruptedException {
        throughput(Measure.SINGLES, SINGLES, HEADRACE_TCP);
        var half = offer(Measure.SINGLES, SINGLES, 0.5, plan.rounds());
        addTail(Measure.SINGLES_TAIL, Measure.SINGLES, half);
        half.forEach((name, all) -> all.forEach(round -> results.latencies
                .computeIfAbsent(name, unused -> new Histogram(3))
                .add(round.run().latencyMicros())));
    }

    /** The offered loads are shares of the peaks that {@link #singles} found. */
    void underLoad() throws IOException, InterruptedException {
        for (double share : LOADS) {
            long rate = Math.round(share * results.median(Measure.SINGLES, REDIS));
            var offered = offer(Measure.SINGLES, SINGLES, share, (plan.rounds() + 1) / 2);
            offered.forEach((name, all) -> {
                Results.Sample tails = new Results.Sample(
                        all.stream().map(round -> percentile(round, 99)).toList());
                results.underLoad
                        .computeIfAbsent(name, unused -> new TreeMap<>())
                        .put(rate, tails.median());
            });
        }
    }

    void oneConnection() throws IOException, InterruptedException {
        var peak = peak(Measure.MEDIAN, ONE, HEADRACE, HEADRACE_TCP, REDIS, KAFKA, NETTY, DISK);
        add(Measure.MEDIAN, peak, round -> percentile(round, 50));
    }

    /** A round is timed from its first request until its last record is delivered. Its records are on the disk twice. */
    void flow() throws IOException, InterruptedException {
        Map<String, Subject> pipelines = new LinkedHashMap<>();
        contenders.pipelines().forEach(each -> pipelines.put(each.name, each));
        var all = byTurns(
                Measure.FLOW,
                pipelines.keySet().stream().filter(isWanted).toList(),
                name -> rounds.load(requireNonNull(pipelines.get(name)), BATCHES, Run.AT_PEAK, plan.maxBytes()));
        add(Measure.FLOW, all, round -> round.run().records() / (round.run().seconds() + round.settleSeconds()));
    }

    /** The console's requests come once a second, without a browser, which would run on its user's machine. */
    void console() throws IOException, InterruptedException {
        HeadraceSubject server = (HeadraceSubject) contenders.get(HEADRACE);
        AtomicBoolean isOpen = new AtomicBoolean();
        ScheduledExecutorService page = Executors.newSingleThreadScheduledExecutor();
        Future<?> asking = page.scheduleAtFixedRate(
                () -> CONSOLE_PATHS.stream().filter(path -> isOpen.get()).forEach(server::fetch),
                0,
                1,
                TimeUnit.SECONDS);
        try {
            var all = byTurns(Measure.CONSOLE, List.of(HEADRACE, WATCHED), name -> {
                isOpen.set(name.equals(WATCHED));
                return rounds.load(server, BATCHES, Run.AT_PEAK, plan.maxBytes());
            });
            add(Measure.CONSOLE, all, round -> round.run().recordsPerSecond());
            if (asking.isDone()) {
                throw new IOException("The server refused one of the console's requests.");
            }
        } finally {
            page.shutdownNow();
        }
    }

    /** Only the delivery is timed. A round is small, since the bare producer holds its messages in memory. */
    void ship() throws IOException, InterruptedException {
        try (ShipTrial trial = new ShipTrial(contenders.broker(), contenders.folder, results)) {
            var all = rounds.byTurns(
                    Measure.SHIP.title,
                    List.of(HEADRACE, ShipTrial.PRODUCER, ShipTrial.VALUES_ALONE),
                    2 * plan.warmUps(),
                    plan.rounds(),
                    name -> trial.take(name, rounds, BATCHES, plan.maxBytes() / 2));
            add(Measure.SHIP, all, round -> round.run().recordsPerSecond());
        }
    }

    /** A backlog is half the usual size, since its output with headers takes three times as much disk. */
    void cluster() throws IOException, InterruptedException {
        try (ClusterTrial trial = new ClusterTrial(contenders.broker(), contenders.folder, BATCHES, results)) {
            var all = byTurns(
                    Measure.CLUSTER,
                    List.of(HEADRACE, ClusterTrial.HAND_WRITTEN),
                    name -> trial.take(name, plan.maxBytes() / 2));
            add(Measure.CLUSTER, all, round -> round.run().recordsPerSecond());
        }
    }

    /** Adds every contender's peak. {@code variant} is Headrace in the protocol that is measured beside plain HTTP. */
    private Map<String, List<Rounds.Round>> throughput(Measure measure, Workload work, String variant)
            throws IOException, InterruptedException {
        var peak = peak(
                measure, work, HEADRACE, variant, REDIS, KAFKA, HEADRACE_OS, REDIS_DEFAULT, KAFKA_DEFAULT, NETTY, DISK);
        add(measure, peak, round -> round.run().recordsPerSecond());
        return peak;
    }

    private Map<String, List<Rounds.Round>> byTurns(Measure measure, List<String> names, Rounds.Turn turn)
            throws IOException, InterruptedException {
        return rounds.byTurns(measure.title, names, plan.warmUps(), plan.rounds(), turn);
    }

    private Map<String, List<Rounds.Round>> peak(Measure measure, Workload work, String... names)
            throws IOException, InterruptedException {
        return byTurns(
                measure,
                Stream.of(names).filter(isWanted).toList(),
                name -> name.equals(DISK)
                        ? new Rounds.Round(SyncedWrites.run(contenders.folder, work, plan), 0, 0)
                        : rounds.load(contenders.get(name), work, Run.AT_PEAK, plan.maxBytes()));
    }

    /** An open loop at a share of Redis's peak. A contender whose own peak is lower is left out. */
    private Map<String, List<Rounds.Round>> offer(Measure peaks, Workload work, double share, int counted)
            throws IOException, InterruptedException {
        double rate = share * results.median(peaks, REDIS);
        List<String> able =
                synced(peaks).filter(name -> results.median(peaks, name) > rate).toList();
        return rounds.byTurns(
                peaks.title + " at " + Math.round(rate),
                able,
                counted < plan.rounds() ? 0 : (plan.warmUps() + 1) / 2,
                counted,
                name -> rounds.load(contenders.get(name), work, rate, plan.maxBytes()));
    }

    private void add(Measure measure, Map<String, List<Rounds.Round>> all, ToDoubleFunction<Rounds.Round> figure) {
        all.forEach((name, own) -> own.forEach(round -> results.add(measure, name, figure.applyAsDouble(round))));
    }

    /** A contender that cannot keep up with the load has no bound to its latency. */
    private void addTail(Measure tail, Measure peaks, Map<String, List<Rounds.Round>> all) {
        add(tail, all, round -> percentile(round, 99.9));
        synced(peaks)
                .filter(name -> !all.containsKey(name))
                .forEach(name -> results.add(tail, name, Double.POSITIVE_INFINITY));
    }

    private Stream<String> synced(Measure measure) {
        return Stream.of(HEADRACE, HEADRACE_TCP, REDIS, KAFKA)
                .filter(requireNonNull(results.samples.get(measure))::containsKey);
    }

    private static double percentile(Rounds.Round round, double percent) {
        return (double) round.run().latencyMicros().getValueAtPercentile(percent);
    }
}
