package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.bench.FlowTrial;
import io.headrace.bench.LossCheck;
import io.headrace.bench.Run;
import io.headrace.bench.Workload;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * A cluster flow's worker beside {@link StreamsWorker}. Each has its own input topic, and both topics get the same messages at the
 * same offsets. A backlog is written in one transaction, so a contender that is already running sees all of it at once.
 */
final class ClusterTrial implements Closeable {
    static final String HAND_WRITTEN = "Kafka Streams, hand-written";
    static final String FLOW = "work";

    /** The stages of {@link FlowTrial#CONFIG}. */
    private static final String CONFIG = """
            flows:
              %s:
                from: {kafka: {brokers: "%s", topics: [%s], group: %3$s, threads: %d}}
                stages:
                  - type: expression
                    fields: {/seq: "${record:attribute('Q_H_CHANGE_SEQ')}"}
                    attributes:
                      targetDirectory: "shard-${record:value('/n') %% 16}"
                      sender: "${record:value('/conn')}"
                  - {type: filter, keep: "${record:valueOrDefault('/total', 101) > 100}"}
                targets:
                  - {type: kafka, brokers: "%2$s", topic: %s}
            """;

    /** Each names a contender's input topic and its group. They are equally long, because two headers hold the name. */
    private static final String WORKER_INPUT = "backlog-a";

    private static final String HAND_WRITTEN_INPUT = "backlog-b";
    private static final String OUTPUT = "worked";

    /** The messages' timestamps advance as those of a sender of 100,000 records a second do. */
    private static final int RECORDS_PER_MILLI = 100;

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private record Contender(String input, List<TopicPartition> partitions, ServerProcess program) {}

    private final KafkaBroker broker;
    private final Workload work;
    private final Results results;
    private final List<TopicPartition> output;
    private final KafkaReader reader;
    private final KafkaProducer<byte[], byte[]> producer;
    private final Contender worker;
    private final Contender handWritten;
    private long firstMillis;
    private long workerDigest;

    /** The topics do not sync, so that the broker is not what both wait for. Each of the workload's connections is a partition. */
    ClusterTrial(KafkaBroker broker, Path folder, Workload work, Results results) throws IOException {
        this.broker = broker;
        this.work = work;
        this.results = results;
        this.output = broker.create(OUTPUT, work.connections(), false);
        this.reader = new KafkaReader(broker);
        this.worker = new Contender(
                WORKER_INPUT, broker.create(WORKER_INPUT, work.connections(), false), startWorker(broker, folder));
        this.handWritten = new Contender(
                HAND_WRITTEN_INPUT,
                broker.create(HAND_WRITTEN_INPUT, work.connections(), false),
                ServerProcess.java(
                        folder.resolve("hand-written"),
                        StreamsApp.JVM,
                        StreamsWorker.class.getName(),
                        broker.address.toString(),
                        HAND_WRITTEN_INPUT,
                        HAND_WRITTEN_INPUT,
                        OUTPUT));
        this.producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.address.toString(),
                        "transactional.id",
                        "backlog",
                        "batch.size",
                        256 << 10),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        producer.initTransactions();
        worker.program().await("admin=");
        handWritten.program().await("RUNNING");
    }

    /** The worker has the heap that the manual recommends for a busy one. */
    private static ServerProcess startWorker(KafkaBroker broker, Path folder) throws IOException {
        Path home = Files.createDirectories(folder.resolve("worker"));
        Files.writeString(
                home.resolve("config.yaml"),
                CONFIG.formatted(FLOW, broker.address, WORKER_INPUT, StreamsApp.THREADS, OUTPUT));
        return new ServerProcess(
                home,
                List.of(
                        "env",
                        "JAVA_OPTS=-Xms1g " + System.getenv().getOrDefault("JAVA_OPTS", ""),
                        System.getProperty("headrace.launcher"),
                        "run",
                        "config.yaml",
                        "--admin",
                        "0"));
    }

    /** Times one backlog, from its commit until the contender has committed its last offsets. Headrace's turn comes first. */
    Rounds.Round take(String name, long maxBytes) throws IOException {
        boolean isWorker = name.equals(Contenders.HEADRACE);
        Contender contender = isWorker ? worker : handWritten;
        long perPartition = Math.max(1, maxBytes / work.recordBytes() / work.connections());
        List<Long> sent = Collections.nCopies(work.connections(), perPartition);
        if (isWorker) {
            firstMillis = System.currentTimeMillis() - perPartition * work.connections() / RECORDS_PER_MILLI;
        }
        Map<TopicPartition, Long> marked = broker.ends(output);

        producer.beginTransaction();
        send(contender.input(), perPartition);
        Map<TopicPartition, Long> ends = broker.ends(contender.partitions());
        producer.commitTransaction();
        long started = System.nanoTime();
        while (!broker.hasCommitted(contender.input(), ends)) {
            if (!contender.program().isAlive() || System.nanoTime() - started > PATIENCE.toNanos()) {
                throw new IOException(name + " did not finish its backlog. It printed:\n"
                        + contender.program().output());
            }
            LockSupport.parkNanos(FlowTrial.POLL_NANOS);
        }
        double seconds = (System.nanoTime() - started) / 1e9;

        LossCheck check = new LossCheck(work, sent);
        LongAdder digest = new LongAdder();
        reader.readMessages(marked, broker.ends(output), message -> {
            digest.add(describe(message, contender.input()).hashCode());
            FlowTrial.accept(message.value(), 0, message.value().length, check);
        });
        results.count(name, perPartition * work.connections(), check);
        if (isWorker) {
            workerDigest = digest.sum();
        } else if (digest.sum() != workerDigest) {
            throw new IOException("The worker and the hand-written program wrote different values or headers.");
        }
        broker.empty(
                Stream.concat(contender.partitions().stream(), output.stream()).toList());
        return new Rounds.Round(new Run.RunResult(sent, seconds, new Histogram(3)), 0, 0);
    }

    @Override
    public void close() {
        worker.program().close();
        handWritten.program().close();
        producer.close(Duration.ZERO);
        reader.close();
    }

    private void send(String topic, long perPartition) {
        List<byte[]> records = new ArrayList<>();
        for (int partition = 0; partition < work.connections(); partition++) {
            records.add(work.record(partition));
        }
        for (long number = 0; number < perPartition; number++) {
            long millis = firstMillis + number * work.connections() / RECORDS_PER_MILLI;
            for (int partition = 0; partition < work.connections(); partition++) {
                byte[] value = records.get(partition).clone();
                Workload.number(value, 0, number);
                var unused = producer.send(new ProducerRecord<>(topic, partition, millis, null, value));
            }
        }
        producer.flush();
    }

    /** All that a message holds but its timestamp, and without the name of its input topic. */
    private static String describe(ConsumerRecord<byte[], byte[]> message, String input) {
        StringBuilder text = new StringBuilder(message.partition() + " " + new String(message.value(), UTF_8));
        for (Header header : message.headers()) {
            text.append('\n').append(header.key()).append('=').append(new String(header.value(), UTF_8));
        }
        return text.toString().replace(input, "");
    }
}
