package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.bench.ChildServer;
import io.headrace.kit.config.Address;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.tools.ConsumerPerformance;
import org.apache.kafka.tools.ProducerPerformance;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The part {@code protocol}: Kafka's own performance tools against a {@code kafka-server} source and against Kafka. The tools run in
 * this JVM, so that the warm-up rounds warm them too. They have their default settings, and each topic has one partition.
 */
record ProtocolTrial(Path folder, ComparisonPlan plan, Results results, Predicate<String> isWanted) {
    private static final Logger LOG = LoggerFactory.getLogger(ProtocolTrial.class);
    private static final int RECORD_BYTES = 250;
    private static final int PAYLOADS = 1000;

    /** A tool's main method. */
    private interface Tool {
        void run(String[] arguments) throws Exception;
    }

    void run() throws IOException {
        Random random = new Random(1);
        List<String> payloads =
                IntStream.range(0, PAYLOADS).mapToObj(n -> payload(n, random)).toList();
        Files.write(folder.resolve("payloads"), payloads);
        Exit.setExitProcedure((status, message) -> {}); // A tool that fails prints no figure, which is noticed.
        List<String> peers = Stream.of(Contenders.KAFKA, Contenders.KAFKA_DEFAULT)
                .filter(isWanted)
                .toList();
        try (ChildServer headrace = new ChildServer(
                        folder, "128m", "sources: {kafka: {type: kafka-server, listen: 0, joinDelay: 0s}}");
                KafkaBroker kafka =
                        peers.isEmpty() ? null : new KafkaBroker(folder.resolve("kafka"), Duration.ofMillis(100))) {
            for (int round = 1 - plan.warmUps(); round <= plan.rounds(); round++) {
                String topic = "round" + round;
                measure(Contenders.HEADRACE, headrace.listener("kafka"), topic, payloads, round > 0);
                headrace.dropClosedSegments();
                for (String peer : peers) {
                    boolean syncs = peer.equals(Contenders.KAFKA);
                    List<TopicPartition> partitions = requireNonNull(kafka).create(topic + syncs, 1, syncs);
                    measure(peer, kafka.address, topic + syncs, payloads, round > 0);
                    kafka.empty(partitions);
                }
            }
        }
    }

    private void measure(String name, Address address, String topic, List<String> payloads, boolean counts)
            throws IOException {
        long records = Math.max(1, plan.maxBytes() / RECORD_BYTES);
        String common = "--bootstrap-server " + address + " --topic " + topic + " --num-records ";
        Map<Measure, Double> figures = new EnumMap<>(Measure.class);
        figures.put(
                Measure.PROTOCOL_PRODUCE,
                figure(
                        ProducerPerformance::main,
                        common + records + " --throughput -1 --payload-file",
                        "([\\d.]+) records/sec.* 99.9th",
                        folder.resolve("payloads").toString()));
        figures.put(
                Measure.PROTOCOL_CONSUME,
                figure(ConsumerPerformance::main, common + records + " --group " + topic, "(?m), ([\\d.]+)$"));
        results.count(name, check(address, topic, records, Set.copyOf(payloads)));
        figures.put(Measure.PROTOCOL_LATENCY, medianMicros(address, topic, payloads.subList(0, (int)
                Math.min(records, PAYLOADS))));
        LOG.info("Kafka's tools, {}: {} took {}", topic, name, figures);
        if (counts) {
            figures.forEach((measure, figure) -> results.add(measure, name, figure));
        }
    }

    /** Does what Kafka's EndToEndLatency does, which gives its median only in whole milliseconds: it sends a message and waits to receive it. */
    private static double medianMicros(Address address, String topic, List<String> payloads) throws IOException {
        List<TopicPartition> partitions = List.of(new TopicPartition(topic, 0));
        List<Double> micros = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer = consumer(address);
                KafkaProducer<String, String> producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", address.toString(), "linger.ms", 0),
                        new StringSerializer(),
                        new StringSerializer())) {
            consumer.assign(partitions);
            consumer.endOffsets(partitions).forEach(consumer::seek);
            for (String payload : payloads) {
                long started = System.nanoTime();
                KafkaBroker.await(producer.send(new ProducerRecord<>(topic, payload)));
                if (consumer.poll(Duration.ofMinutes(1)).count() != 1) {
                    throw new IOException("A message did not reach its consumer exactly once.");
                }
                micros.add((System.nanoTime() - started) / 1e3);
            }
        }
        return new Results.Sample(micros).median();
    }

    /** The producer picks its payloads at random, so the check counts the messages and sees that each is one of those. */
    private static Results.Losses check(Address address, String topic, long sent, Set<String> payloads) {
        TopicPartition partition = new TopicPartition(topic, 0);
        long sound = 0;
        long changed = 0;
        try (KafkaConsumer<String, String> consumer = consumer(address)) {
            consumer.assign(List.of(partition));
            long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
            while (consumer.position(partition) < end) {
                for (var message : consumer.poll(Duration.ofSeconds(1))) {
                    boolean isSound = payloads.contains(message.value());
                    sound += isSound ? 1 : 0;
                    changed += isSound ? 0 : 1;
                }
            }
        }
        return new Results.Losses(sent, Math.max(0, sent - sound), changed + Math.max(0, sound - sent));
    }

    private static KafkaConsumer<String, String> consumer(Address address) {
        return new KafkaConsumer<>(
                Map.of("bootstrap.servers", address.toString(), "auto.offset.reset", "earliest"),
                new StringDeserializer(),
                new StringDeserializer());
    }

    /** Runs a tool, and finds a number in what it prints. */
    private static double figure(Tool tool, String words, String pattern, String... more) throws IOException {
        PrintStream console = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.gc();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            tool.run(Stream.concat(Stream.of(words.split(" ", -1)), Stream.of(more))
                    .toArray(String[]::new));
        } catch (Exception e) {
            throw new IOException("One of Kafka's tools failed: " + e, e);
        } finally {
            System.setOut(console);
        }
        Matcher found = Pattern.compile(pattern).matcher(printed.toString(UTF_8));
        if (!found.find()) {
            throw new IOException("One of Kafka's tools gave no figure. It printed:\n" + printed.toString(UTF_8));
        }
        return Double.parseDouble(found.group(1));
    }

    private static String payload(int number, Random random) {
        String start = "{\"id\":%d,\"user\":\"u%d\",\"amount\":%d.50,\"tags\":[\"a\",\"b\"],\"note\":\""
                .formatted(number, random.nextInt(10_000), random.nextInt(1000));
        return start
                + random.ints(RECORD_BYTES - start.length() - 2, 'a', 'z' + 1)
                        .mapToObj(Character::toString)
                        .collect(Collectors.joining())
                + "\"}";
    }
}
