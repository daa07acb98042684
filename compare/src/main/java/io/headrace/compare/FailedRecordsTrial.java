package io.headrace.compare;

import static io.headrace.compare.Contenders.HEADRACE;

import java.io.IOException;
import java.util.regex.Pattern;

/** Measures the disk that records take, with their error records, when all fail in a stage and then fail again in a redrive. */
record FailedRecordsTrial(JournalTrials trials) {
    private static final String BODIES = "The bodies alone";
    private static final String REDRIVEN = "Headrace, redriven";
    private static final String REDRIVEN_AS_WRITTEN = "Headrace, redriven, before rewriting";

    /** No order's id is a number. */
    private static final String CONFIG = """
            flows:
              failing:
                from: [orders]
                stages: [{type: convert, fields: {/id: decimal}}]
                targets: [{type: files, root: out}]
            """;

    private static final Pattern FAILED = Pattern.compile("(?m)^headrace_flow_errors_total\\S*\"keep\"\\S* (\\d+)");
    private static final Pattern LAG = Pattern.compile("(?m)^headrace_flow_lag\\S* (\\d+)");

    /** The bodies are a quarter of a round's bytes, 48 MiB by default, since their error records take many times as much. */
    private static final int BYTES_DIVISOR = 4;

    private static final double MEBIBYTE = 1 << 20;

    void run() throws IOException, InterruptedException {
        Posts posts = Posts.orders("orders", Trials.BATCHES, trials.plan().maxBytes() / BYTES_DIVISOR);
        try (JournalServer server = trials.start(CONFIG)) {
            server.send(posts, posts.size());
            BodyDigest sent = posts.takeSent();
            add(BODIES, sent.count() * Bodies.ORDER_BYTES);
            BodyDigest errors = new BodyDigest();
            measureFailures(server, sent, errors, JournalServer.AS_WRITTEN, HEADRACE);
            server.admin().post("/v1/flows/failing/redrive");
            measureFailures(server, sent, errors, REDRIVEN_AS_WRITTEN, REDRIVEN);
            trials.results().count(HEADRACE, sent.lossesIn(server.read(posts.stream)));
        }
    }

    /** Waits until each record has failed once more, and adds the records to {@code errors}, which the error stream must equal. */
    private void measureFailures(
            JournalServer server, BodyDigest sent, BodyDigest errors, String asWritten, String rewritten)
            throws IOException {
        // The count of failures starts again with each run of the server.
        JournalServer.await(
                "fail every record",
                100,
                () -> server.admin().metric(FAILED) >= sent.count()
                        && server.admin().metric(LAG) == 0);
        add(asWritten, server.writtenBytes());
        add(rewritten, server.rewriteAll());
        errors.addAll(sent);
        trials.results().count(HEADRACE, errors.lossesIn(server.read("errors.failing")));
    }

    private void add(String name, long bytes) {
        trials.results().add(Measure.JOURNAL_ERRORS, name, bytes / MEBIBYTE);
    }
}
