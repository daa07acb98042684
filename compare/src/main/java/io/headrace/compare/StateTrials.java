package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The part {@code state}. Each round has new servers, which a first backlog warms up and a second measures. */
record StateTrials(
        Path folder, EventLoop loop, ComparisonPlan plan, Results results, Predicate<String> isWanted, int keys) {
    static final String FEW_KEYS = "Headrace, --keys";
    static final String MANY_KEYS = "Headrace, ten times the keys";

    /** The values of {@code --state}. */
    enum StateKind {
        DEDUPE,
        COUNT,
        JOIN,
        KEYS,
        STORES
    }

    private static final Logger LOG = LoggerFactory.getLogger(StateTrials.class);

    void run(Set<StateKind> kinds) throws IOException, InterruptedException {
        for (StateKind kind : kinds) {
            for (int round = 0; round < plan.rounds(); round++) {
                switch (kind) {
                    case DEDUPE, COUNT, JOIN -> runJob(StateJob.valueOf(kind.name()));
                    case KEYS -> {
                        runKeys(FEW_KEYS, 1);
                        runKeys(MANY_KEYS, 10);
                    }
                    case STORES -> StoreTrial.runEach(folder, 10L * keys, isWanted, results);
                }
            }
        }
    }

    private void runJob(StateJob job) throws IOException, InterruptedException {
        for (String name : Stream.of(Contenders.HEADRACE, StreamsStateContender.NAME)
                .filter(isWanted)
                .toList()) {
            Path own = Files.createDirectory(folder.resolve("state"));
            try (StateContender contender = name.equals(Contenders.HEADRACE)
                    ? new HeadraceStateContender(own, loop, job.stage(), "")
                    : new StreamsStateContender(own, job)) {
                double seconds = 0;
                for (int number = 0; number < 2; number++) {
                    StateJob.Backlog backlog = job.backlog(number, keys);
                    contender.store(number == 0 ? job.table() : List.of(), backlog.events());
                    seconds = contender.process();
                    results.count(name, backlog.expected().lossesIn(contender.readOutput()));
                }
                add(job.measure, name, keys / seconds);
            } finally {
                IoUtil.delete(own.toFile(), true);
            }
        }
    }

    /**
     * Fills a {@code dedupe} with random keys, and times a backlog in which half the records repeat any of those. Only the repeats are
     * delivered, which shows that no key was lost. A kill then comes before the next snapshot, so the restart reads that backlog again.
     */
    private void runKeys(String name, int backlogs) throws IOException, InterruptedException {
        String stages = StateJob.DEDUPE.stage().replace("1h}", "1h, repeats: again}");
        try (HeadraceStateContender server = new HeadraceStateContender(folder, loop, stages, ", lane: again")) {
            long stored = 0;
            for (int i = 0; i < backlogs; i++, stored += keys) {
                server.send(
                        "in",
                        LongStream.range(stored, stored + keys)
                                .mapToObj(StateTrials::keyed)
                                .toList());
                server.process();
            }
            Random random = new Random(1);
            List<String> records = new ArrayList<>();
            BodyDigest repeats = new BodyDigest();
            for (int i = 0; i < keys; i++) {
                records.add(keyed(i % 2 == 0 ? stored + i : random.nextLong(stored)));
                if (i % 2 == 1) {
                    repeats.add(records.get(i).getBytes(UTF_8));
                }
            }
            server.pause();
            server.send("in", records);
            add(Measure.STATE_KEYS, name, keys / server.process());
            add(Measure.STATE_RESIDENT, name, server.residentMebibytes());

            long killed = System.nanoTime();
            server.crash();
            server.send("in", List.of(records.get(0)));
            repeats.add(records.get(0).getBytes(UTF_8));
            server.process();
            add(Measure.STATE_RESTART, name, (System.nanoTime() - killed) / 1e9);
            results.count(Contenders.HEADRACE, repeats.lossesIn(server.readOutput()));
        }
    }

    /** Multiplying by an odd number gives each index a key of its own, and scatters them. */
    private static String keyed(long index) {
        return "{\"id\":\"" + HexFormat.of().toHexDigits(index * 0x9E3779B97F4A7C15L) + "\"}";
    }

    private void add(Measure measure, String name, double figure) {
        results.add(measure, name, figure);
        LOG.info("{}: {} took {} {}", measure.title, name, Math.round(figure), measure.unit);
    }
}
