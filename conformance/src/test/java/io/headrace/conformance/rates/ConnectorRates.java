package io.headrace.conformance.rates;

import static java.util.Objects.requireNonNull;

import io.headrace.plugins.aws.S3Bucket;
import io.headrace.plugins.azure.AzuriteContainer;
import io.headrace.testkit.LocalServer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * Measures one connector beside its bare client, for {@code bin/compare-connectors}. It is a program and not a test, so that no build
 * runs it. Each connector gets a JVM of its own, and the servers end with that JVM.
 */
public final class ConnectorRates {
    private static final int WARM_UPS = Integer.getInteger("headrace.warmUps", 3);
    private static final int ROUNDS = Integer.getInteger("headrace.rounds", 3);

    private ConnectorRates() {}

    /** Each backlog takes Headrace two seconds at most, which keeps a run of all trials short. */
    private static Map<String, Callable<Trial>> trials() {
        Map<String, Callable<Trial>> all = new LinkedHashMap<>();
        all.put("directory", () -> new FolderSourceTrial(600_000, "type: directory, settle: 0s"));
        all.put("tail", () -> new FolderSourceTrial(600_000, "type: tail, format: ndjson"));
        all.put("s3", () -> new StoreSourceTrial(400_000, new S3Bucket(), S3Bucket.serverAddress()));
        all.put(
                "azure-blob",
                () -> new StoreSourceTrial(200_000, new AzuriteContainer(), AzuriteContainer.serverAddress()));
        all.put("sftp", () -> new SftpTrial(300_000));
        all.put("ftp", () -> new FtpTrial(600_000));
        all.put("kafka", () -> new KafkaTrial(300_000));
        all.put("kinesis", () -> new KinesisTrial(20_000));
        all.put("sqs", () -> new SqsTrial(1_000));
        all.put("mqtt", () -> new MqttTrial(20_000));
        all.put("rabbitmq", () -> new RabbitTrial(15_000));
        all.put("pulsar", () -> new PulsarTrial(50_000));
        all.put("pubsub", () -> new PubSubSourceTrial(20_000));
        all.put("http-client", () -> new HttpSourceTrial(200_000));
        all.put(
                "jdbc-query",
                () -> new QueryTrial(
                        200_000,
                        "type: jdbc-query, offsetColumn: n, initialOffset: 0, query: 'SELECT * FROM t WHERE n > ${OFFSET} ORDER BY n'"));
        all.put("jdbc-tables", () -> new QueryTrial(200_000, "type: jdbc-tables, tables: [public.t]"));
        all.put("mysql-cdc", () -> new BinlogTrial(100_000));
        all.put("debezium", () -> new DebeziumTrial(300_000));
        all.put("groovy", () -> new ScriptTrial(60_000, "groovy", "groovy", ScriptTrial.GROOVY));
        all.put("javascript", () -> new ScriptTrial(40_000, "javascript", "nashorn", ScriptTrial.JAVASCRIPT));
        all.put("jython", () -> new ScriptTrial(15_000, "jython", "jython", ScriptTrial.JYTHON));
        all.put("syslog", () -> new SyslogTrial(200_000));
        all.put("rest-service", () -> new RestServiceTrial(800));
        all.put("to-files", () -> new FilesTargetTrial(600_000));
        all.put("to-s3", () -> new StoreTargetTrial(300_000, new S3Bucket(), S3Bucket.serverAddress()));
        all.put(
                "to-azure-blob",
                () -> new StoreTargetTrial(200_000, new AzuriteContainer(), AzuriteContainer.serverAddress()));
        all.put("to-jms", () -> new JmsTrial(20_000));
        all.put("to-pubsub", () -> new PubSubTargetTrial(20_000));
        all.put("to-http-client", () -> new HttpTargetTrial(100_000));
        all.put("to-stream", () -> new StreamTrial(400_000));
        all.put("to-stdout", () -> new StdoutTrial(400_000));
        return all;
    }

    /** Takes a trial's name and the file to add its row to. Without arguments it prints the names. */
    public static void main(String[] args) {
        try {
            if (args.length == 0) {
                trials().keySet().forEach(System.out::println);
            } else {
                try (Trial trial =
                        requireNonNull(trials().get(args[0]), args[0]).call()) {
                    Files.writeString(Path.of(args[1]), measure(args[0], trial), StandardOpenOption.APPEND);
                }
            }
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0); // Clients and embedded servers leave threads running.
    }

    /** The two sides take turns, so that a noisy moment falls on both. Returns a row of the table. */
    private static String measure(String name, Trial trial) throws Exception {
        List<Double> headrace = new ArrayList<>();
        List<Double> bare = new ArrayList<>();
        for (int round = 1 - WARM_UPS; round <= ROUNDS; round++) {
            double ours = headraceRate(trial);
            double theirs = bareRate(trial);
            System.err.printf(
                    Locale.ROOT,
                    "%s, %s: Headrace %.0f, bare %.0f records/s%n",
                    name,
                    round > 0 ? "round " + round : "warm-up",
                    ours,
                    theirs);
            if (round > 0) {
                headrace.add(ours);
                bare.add(theirs);
            }
        }
        return String.format(
                Locale.ROOT,
                "| %s | %,d | %s | %s | %.2f× |%n",
                name,
                trial.count,
                describe(headrace),
                describe(bare),
                median(headrace) / median(bare));
    }

    private static double headraceRate(Trial trial) throws Exception {
        LocalServer server = new LocalServer();
        server.beforeEach(null);
        try {
            return trial.count / trial.headraceSeconds(server);
        } finally {
            server.afterEach(null);
        }
    }

    private static double bareRate(Trial trial) throws Exception {
        try (SyncedLog log = new SyncedLog()) {
            return trial.count / trial.bareSeconds(log);
        }
    }

    private static String describe(List<Double> rates) {
        return rounded(median(rates)) + " (" + rounded(Collections.min(rates)) + "–" + rounded(Collections.max(rates))
                + ")";
    }

    private static double median(List<Double> rates) {
        List<Double> sorted = rates.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** To three significant digits, which is more than a run repeats to. */
    private static String rounded(double rate) {
        return String.format(
                Locale.ROOT,
                "%,d",
                BigDecimal.valueOf(rate).round(new MathContext(3)).longValue());
    }
}
