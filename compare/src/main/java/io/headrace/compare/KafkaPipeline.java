package io.headrace.compare;

import static java.util.Objects.requireNonNull;

import io.headrace.bench.FlowTrial;
import io.headrace.bench.LossCheck;
import io.headrace.bench.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** A topic, Kafka Streams behind it, and the topics that it delivers to. A run is settled once its last transaction has committed. */
final class KafkaPipeline extends KafkaSubject {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final List<TopicPartition> shards = new ArrayList<>();
    private final ServerProcess streams;
    private Map<TopicPartition, Long> marked = Map.of();

    KafkaPipeline(String name, KafkaBroker broker, Path folder) throws IOException {
        super(name, broker, StreamsApp.INPUT, true);
        for (int i = 0; i < FlowTrial.SHARDS; i++) {
            shards.addAll(broker.create("shard-" + i, 1, true));
        }
        streams = ServerProcess.java(folder, StreamsApp.JVM, StreamsApp.class.getName(), broker.address.toString());
        streams.await("RUNNING");
    }

    @Override
    public void mark(String stream) throws IOException {
        marked = broker.ends(shards);
    }

    @Override
    public void settle(Run.RunResult run) throws IOException {
        Map<TopicPartition, Long> ends = broker.ends(partitions);
        for (long started = System.nanoTime();
                !broker.hasCommitted(StreamsApp.ID, ends) && System.nanoTime() - started < PATIENCE.toNanos(); ) {
            LockSupport.parkNanos(FlowTrial.POLL_NANOS);
        }
    }

    @Override
    public void readBack(String stream, LossCheck check) throws IOException {
        Map<TopicPartition, Long> ends = broker.ends(shards);
        for (int i = 0; i < shards.size(); i++) {
            check.beginShard(i, shards.size());
            reader.read(
                    Map.of(shards.get(i), requireNonNull(marked.get(shards.get(i)))),
                    ends,
                    value -> FlowTrial.accept(value, 0, value.length, check));
        }
    }

    @Override
    public void discard(String stream) throws IOException {
        broker.empty(Stream.concat(partitions.stream(), shards.stream()).toList());
    }

    @Override
    public void close() {
        streams.close();
        super.close();
    }
}
