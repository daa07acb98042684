package io.headrace.compare;

import io.headrace.bench.Workload;
import java.io.IOException;
import java.util.List;

/**
 * Measures how long a stream of a hundred records takes to read from a rewritten journal, and from one with ten times the
 * bytes and ten times the segments. The records are spread evenly, so at the default size no two share a block. A journal of under
 * 25 MiB has too few blocks for that, which favours the small one.
 */
record RareStreamTrial(JournalTrials trials) {
    static final String SMALL = "Headrace, small journal";
    static final String LARGE = "Headrace, ten times the journal";

    private static final String RARE = "rare";
    private static final int RARE_RECORDS = 100;
    private static final int GROWTH = 10;

    /** The small journal holds a quarter of a round's bytes, 48 MiB by default. */
    private static final int BYTES_DIVISOR = 4;

    private static final int SMALL_SEGMENTS = 4;
    private static final int READS_PER_ROUND = 20;

    void run() throws IOException, InterruptedException {
        long smallBytes = trials.plan().maxBytes() / BYTES_DIVISOR;
        Posts common = Posts.orders("orders", Trials.BATCHES, smallBytes);
        List<byte[]> clicks = Bodies.clicks((long) RARE_RECORDS * Bodies.CLICK_BYTES);
        Posts rare = new Posts(RARE, Posts.JSON, new Workload(1, 1, Bodies.CLICK_BYTES), clicks);
        BodyDigest sent = BodyDigest.of(clicks);
        String config = "journal: {segmentBytes: %dKiB}".formatted(Math.max(1, (smallBytes >> 10) / SMALL_SEGMENTS));
        try (JournalServer small = trials.start(config);
                JournalServer large = trials.start(config)) {
            BodyDigest inSmall = fill(small, common, common.size(), rare);
            BodyDigest inLarge = fill(large, common, GROWTH * common.size(), rare);
            Rounds.Turn turn = name -> {
                TimedRead reader = () -> (name.equals(SMALL) ? small : large).read(RARE);
                return reader.round(name, READS_PER_ROUND, sent, trials.results());
            };
            Measure measure = Measure.JOURNAL_RARE_STREAM;
            trials.rounds()
                    .byTurns(
                            measure.title,
                            List.of(SMALL, LARGE),
                            trials.plan().warmUps(),
                            trials.plan().rounds(),
                            turn)
                    .forEach((name, all) -> all.forEach(round ->
                            trials.results().add(measure, name, 1000 * round.readSeconds() / READS_PER_ROUND)));
            // These reads come last, so that they do not warm one server up more than the other.
            trials.results().count(SMALL, inSmall.lossesIn(small.read(common.stream)));
            trials.results().count(LARGE, inLarge.lossesIn(large.read(common.stream)));
        }
    }

    /** Returns the records of the common stream. */
    private static BodyDigest fill(JournalServer server, Posts common, int requests, Posts rare)
            throws IOException, InterruptedException {
        for (int i = 1, sent = 0; i <= RARE_RECORDS; i++) {
            int due = (int) ((long) requests * i / RARE_RECORDS);
            if (due > sent) {
                server.send(common, due - sent);
                sent = due;
            }
            server.send(rare, 1);
        }
        server.rewriteAll();
        return common.takeSent();
    }
}
