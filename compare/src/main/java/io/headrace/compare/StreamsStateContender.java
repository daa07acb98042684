package io.headrace.compare;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** A broker of its own that syncs every write, and a {@link StateStreamsApp}. */
final class StreamsStateContender implements StateContender {
    static final String NAME = "Kafka Streams";

    private final Path folder;
    private final KafkaBroker broker;
    private final List<TopicPartition> inputs = new ArrayList<>();
    private final List<TopicPartition> outputs;
    private final ServerProcess streams;
    private Map<TopicPartition, Long> read;

    StreamsStateContender(Path folder, StateJob job) throws IOException {
        this.folder = folder;
        this.broker = new KafkaBroker(folder.resolve("kafka"), Duration.ofMinutes(5));
        for (String topic : List.of(StateStreamsApp.INPUT, StateStreamsApp.TABLE)) {
            inputs.addAll(broker.create(topic, StateJob.PARTITIONS, true));
        }
        this.outputs = broker.create(StateStreamsApp.OUTPUT, StateJob.PARTITIONS, true);
        this.read = broker.ends(outputs);
        this.streams = ServerProcess.java(
                folder, StreamsApp.JVM, StateStreamsApp.class.getName(), broker.address.toString(), job.name());
        streams.await("RUNNING");
    }

    @Override
    public void store(List<StateJob.Event> table, List<StateJob.Event> events) throws IOException {
        send(StateStreamsApp.TABLE, table);
        process();
        Files.createFile(folder.resolve(StateStreamsApp.PAUSE));
        LockSupport.parkNanos(MILLISECONDS.toNanos(500)); // Its threads see the pause at their next poll.
        send(StateStreamsApp.INPUT, events);
    }

    @Override
    public double process() throws IOException {
        Map<TopicPartition, Long> ends = broker.ends(inputs);
        long started = System.nanoTime();
        Files.deleteIfExists(folder.resolve(StateStreamsApp.PAUSE));
        JournalServer.await("process its backlog", 20, () -> broker.hasCommitted(StateStreamsApp.ID, ends));
        return (System.nanoTime() - started) / 1e9;
    }

    @Override
    public BodyDigest readOutput() throws IOException {
        LockSupport.parkNanos(
                MILLISECONDS.toNanos(500)); // The last transaction's markers reach the partitions one by one.
        BodyDigest digest = new BodyDigest();
        Map<TopicPartition, Long> ends = broker.ends(outputs);
        try (KafkaReader reader = new KafkaReader(broker)) {
            reader.read(read, ends, value -> StateJob.check(value, 0, value.length, digest));
        }
        read = ends;
        return digest;
    }

    @Override
    public void close() {
        streams.close();
        broker.close();
    }

    private void send(String topic, List<StateJob.Event> events) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", broker.address.toString(), "batch.size", 256 << 10, "linger.ms", 100);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (StateJob.Event event : events) {
                // A failed send shows as a loss when the output is read.
                var unused = producer.send(
                        new ProducerRecord<>(topic, event.partition(), event.millis(), event.key(), event.json()));
            }
        }
    }
}
