package io.headrace.app.cli;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three Kafka consumers share a stream, while they and the server are killed again and again. */
class ConsumerKillIT {
    private static final int KILLS = Integer.getInteger("headrace.kills", 4);
    private static final int PARTITIONS = 6;

    @RegisterExtension
    final Shell shell = new Shell();

    private final String address = "127.0.0.1:" + Relay.freePort();
    private final List<Child> consumers = new ArrayList<>();

    @Test
    void everyAcknowledgedRecordIsSeenInOrderAndNoneIsStoredTwice() throws Exception {
        shell.write(
                "c.yaml",
                "sources: {kafka: {type: kafka-server, listen: '%s', joinDelay: 200ms}}\nstreams: {s: {partitions: %d}}"
                        .formatted(address, PARTITIONS));
        Child server = shell.serve("c.yaml");
        List<Child> running = new ArrayList<>(List.of(consumer(), consumer(), consumer()));
        List<Future<RecordMetadata>> answers = new ArrayList<>();
        Random random = new Random(20);
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", address, "batch.size", 500, "linger.ms", 0),
                new StringSerializer(),
                new StringSerializer())) {
            for (int kill = 0; kill < KILLS; kill++) {
                for (int left = 1000 + random.nextInt(1500); left > 0; left--) {
                    LockSupport.parkNanos(1_000_000);
                    send(producer, answers, 1);
                }
                send(producer, answers, 500); // So that the kill finds batches that are stored and not yet answered.
                if (kill % 2 == 0) {
                    server.kill();
                    server = shell.serve("c.yaml");
                } else {
                    running.remove(random.nextInt(3)).kill();
                    running.add(consumer());
                }
            }
        }
        Map<Long, String> acknowledged = new TreeMap<>();
        for (int n = 0; n < answers.size(); n++) {
            acknowledged.put(answers.get(n).get().offset(), n % PARTITIONS + " " + n);
        }
        Child last = server;
        await().atMost(Duration.ofMinutes(1))
                .until(() -> last.get("/v1/groups")
                                .json()
                                .at("/groups/g/streams/s/waitingRecords")
                                .asInt(-1)
                        == 0);

        Map<Long, String> seen = new TreeMap<>();
        consumers.forEach(consumer -> read(consumer, seen));
        assertThat(acknowledged).hasSize(answers.size());
        assertThat(acknowledged.keySet().stream().filter(offset -> !seen.containsKey(offset)))
                .as("unseen offsets")
                .isEmpty();
        assertThat(seen).isEqualTo(acknowledged);
        assertThat(server.values("s")).hasSize(answers.size()).doesNotHaveDuplicates();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            String prefix = partition + " ";
            assertThat(seen.values().stream()
                            .filter(each -> each.startsWith(prefix))
                            .map(each -> Integer.valueOf(each.substring(prefix.length()))))
                    .isSorted();
        }
        assertThat(consumers.stream().filter(consumer -> !consumer.out().isEmpty()))
                .hasSizeGreaterThan(2);
        assertThat(server.err()).doesNotContain("ERROR");
    }

    private static void send(KafkaProducer<String, String> producer, List<Future<RecordMetadata>> answers, int count) {
        for (int i = 0; i < count; i++) {
            answers.add(producer.send(
                    new ProducerRecord<>("s", answers.size() % PARTITIONS, null, Integer.toString(answers.size()))));
        }
    }

    /** A consumer may go back to a commit only when it has been given its partitions anew. */
    private static void read(Child consumer, Map<Long, String> seen) {
        Map<String, Long> lastOffsets = new HashMap<>();
        String out = consumer.out();
        out.substring(0, out.lastIndexOf('\n') + 1).lines().forEach(line -> {
            String[] words = line.split(" ", -1);
            if (words.length == 1) {
                lastOffsets.clear();
                return;
            }
            long offset = Long.parseLong(words[0]);
            assertThat(offset).isGreaterThan(requireNonNullElse(lastOffsets.put(words[1], offset), 0L));
            assertThat(seen.put(offset, words[1] + " " + words[2])).isIn(null, words[1] + " " + words[2]);
        });
    }

    private Child consumer() throws IOException {
        consumers.add(shell.java(Printer.class, address));
        return consumers.get(consumers.size() - 1);
    }

    /** Prints each message's offset, partition and value, before the next poll can commit it. */
    static final class Printer {
        private Printer() {}

        public static void main(String[] args) {
            Map<String, Object> settings = Map.of(
                    "bootstrap.servers",
                    args[0],
                    "group.id",
                    "g",
                    "auto.offset.reset",
                    "earliest",
                    "session.timeout.ms",
                    1500,
                    "heartbeat.interval.ms",
                    200,
                    "auto.commit.interval.ms",
                    100);
            KafkaConsumer<String, String> consumer =
                    new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
            consumer.subscribe(List.of("s"), new ConsumerRebalanceListener() {
                @Override
                public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

                @Override
                public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                    System.out.println("assigned");
                }
            });
            while (true) {
                consumer.poll(Duration.ofMillis(100))
                        .forEach(message -> System.out.println(
                                message.offset() + " " + message.partition() + " " + message.value()));
            }
        }
    }
}
