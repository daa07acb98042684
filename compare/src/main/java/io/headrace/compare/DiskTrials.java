package io.headrace.compare;

import static io.headrace.compare.Contenders.HEADRACE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.headrace.bench.Workload;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Measures the disk that records take before and after rewriting, as a multiple of their own size. */
record DiskTrials(JournalTrials trials) {
    /** One connection keeps the lines in the order of their file. */
    private static final Workload LOG_SHIPPER = new Workload(1, 500, Trials.RECORD_BYTES);

    private static final Workload CLIENTS = new Workload(64, 1, Bodies.CLICK_BYTES);

    /** Single requests are slow to send, so they get a tenth of a round's bytes: 200,000 requests by default. */
    private static final int REQUESTS_DIVISOR = 10;

    /** Every line is sent once. The input is the lines with one byte for each line end. */
    void logs(List<Path> files, Contenders contenders) throws IOException, InterruptedException {
        List<byte[]> lines = linesOf(files);
        double inputBytes = lines.stream().mapToLong(line -> line.length + 1).sum();
        Posts posts = new Posts("logs", Posts.TEXT, LOG_SHIPPER, lines);
        BodyDigest sent = BodyDigest.of(lines);
        try (JournalServer server = trials.start("")) {
            store(Measure.JOURNAL_LOGS, server, posts, inputBytes);
            trials.results().count(HEADRACE, sent.lossesIn(readText(server, posts.stream)));
        }
        if (trials.isWanted().test(KafkaHistory.ZSTD)) {
            try (KafkaHistory topic = new KafkaHistory(contenders.broker(), "logs", 1, "zstd", lines)) {
                trials.results().count(KafkaHistory.ZSTD, sent.lossesIn(topic.read()));
                trials.results().add(Measure.JOURNAL_LOGS, KafkaHistory.ZSTD, topic.bytes() / inputBytes);
            }
        }
    }

    void requests() throws IOException, InterruptedException {
        List<byte[]> clicks = Bodies.clicks(trials.plan().maxBytes() / REQUESTS_DIVISOR);
        Posts posts = new Posts("clicks", Posts.JSON, CLIENTS, clicks);
        try (JournalServer server = trials.start("")) {
            store(Measure.JOURNAL_REQUESTS, server, posts, (double) clicks.size() * Bodies.CLICK_BYTES);
            trials.results().count(HEADRACE, BodyDigest.of(clicks).lossesIn(server.read(posts.stream)));
        }
    }

    private void store(Measure measure, JournalServer server, Posts posts, double inputBytes)
            throws IOException, InterruptedException {
        server.send(posts, posts.size());
        trials.results().add(measure, JournalServer.AS_WRITTEN, server.writtenBytes() / inputBytes);
        trials.results().add(measure, HEADRACE, server.rewriteAll() / inputBytes);
    }

    /** A line of text comes back as {@code {"text": ...}}. */
    private static BodyDigest readText(JournalServer server, String stream) throws IOException {
        ObjectMapper json = new ObjectMapper();
        BodyDigest read = new BodyDigest();
        server.admin()
                .replay(
                        stream,
                        (bytes, offset, length) -> read.add(json.readTree(bytes, offset, length)
                                .path("text")
                                .asText()
                                .getBytes(UTF_8)));
        return read;
    }

    /** Leaves out blank lines and byte-order marks, which the server does not store. */
    static List<byte[]> linesOf(List<Path> files) throws IOException {
        List<byte[]> lines = new ArrayList<>();
        for (Path file : files) {
            try {
                Files.readAllLines(file).stream()
                        .map(line -> line.startsWith("\uFEFF") ? line.substring(1) : line)
                        .filter(line -> !line.isBlank())
                        .forEach(line -> lines.add(line.getBytes(UTF_8)));
            } catch (CharacterCodingException e) {
                throw new IOException(file + " is not UTF-8 text. Decompress or convert it first.", e);
            }
        }
        if (lines.isEmpty()) {
            throw new IOException("The files given to --log have no lines.");
        }
        return lines;
    }
}
