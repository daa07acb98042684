package io.headrace.compare;

import static io.headrace.compare.Contenders.HEADRACE;
import static io.headrace.compare.Contenders.KAFKA;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.agrona.CloseHelper;

/** Measures replay of the same records from compressed and uncompressed history, in Headrace and in Kafka. */
record HistoryTrial(JournalTrials trials) {
    static final String UNCOMPRESSED = "Headrace, compression: none";

    private static final String STREAM = "orders";

    /** As in the other replay, so that Kafka's consumer can fetch from several at once. */
    private static final int PARTITIONS = 8;

    /** One read of the default size takes only a fraction of a second. */
    private static final int READS_PER_ROUND = 3;

    void run(Contenders contenders) throws IOException, InterruptedException {
        List<byte[]> orders = Bodies.orders(trials.plan().maxBytes(), Trials.BATCHES.batch());
        Posts posts = new Posts(STREAM, Posts.JSON, Trials.BATCHES, orders);
        Map<String, TimedRead> readers = new LinkedHashMap<>();
        List<AutoCloseable> started = new ArrayList<>();
        try {
            for (String name : wanted(HEADRACE, UNCOMPRESSED)) {
                JournalServer server = trials.start(name.equals(HEADRACE) ? "" : "journal: {compression: none}");
                started.add(server);
                server.send(posts, posts.size());
                addDisk(name, server.rewriteAll(), orders);
                readers.put(name, () -> server.read(STREAM));
            }
            for (String name : wanted(KafkaHistory.ZSTD, KAFKA)) {
                String compression = name.equals(KAFKA) ? "none" : "zstd";
                KafkaHistory topic = new KafkaHistory(
                        contenders.broker(), STREAM + "-" + compression, PARTITIONS, compression, orders);
                started.add(topic);
                addDisk(name, topic.bytes(), orders);
                readers.put(name, topic::read);
            }
            compare(readers, BodyDigest.of(orders));
        } finally {
            CloseHelper.closeAll(started);
        }
    }

    private void compare(Map<String, TimedRead> readers, BodyDigest sent) throws IOException, InterruptedException {
        Results results = trials.results();
        trials.rounds()
                .byTurns(
                        Measure.JOURNAL_REPLAY.title,
                        List.copyOf(readers.keySet()),
                        trials.plan().warmUps(),
                        trials.plan().rounds(),
                        name -> requireNonNull(readers.get(name)).round(name, READS_PER_ROUND, sent, results))
                .forEach((name, all) -> all.forEach(round ->
                        results.add(Measure.JOURNAL_REPLAY, name, round.run().recordsPerSecond())));
    }

    private void addDisk(String name, long bytes, List<byte[]> orders) {
        trials.results().add(Measure.JOURNAL_REPLAY_DISK, name, (double) bytes / orders.size() / Bodies.ORDER_BYTES);
    }

    private List<String> wanted(String... names) {
        return Stream.of(names).filter(trials.isWanted()).toList();
    }
}
