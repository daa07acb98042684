package io.headrace.compare;

import io.headrace.bench.Dialogue;
import io.headrace.bench.LossCheck;
import io.headrace.bench.Run;
import io.headrace.bench.Subject;
import io.headrace.bench.Workload;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** A Kafka topic. Its partitions sync side by side, which gives up the one order that the others keep. */
class KafkaSubject extends Subject {
    private static final int PARTITIONS = 8;

    final KafkaBroker broker;
    final KafkaReader reader;
    final List<TopicPartition> partitions;
    private Map<TopicPartition, Long> marked = Map.of();
    private Map<TopicPartition, Long> ends = Map.of();

    KafkaSubject(String name, KafkaBroker broker, String topic, boolean syncs) throws IOException {
        super(name, broker.address);
        this.broker = broker;
        this.partitions = broker.create(topic, PARTITIONS, syncs);
        this.reader = new KafkaReader(broker);
    }

    @Override
    public Dialogue dialogue(String stream, Workload work, int connection) {
        return new KafkaDialogue(partitions.get(connection % PARTITIONS), work, connection);
    }

    @Override
    public void mark(String stream) throws IOException {
        marked = broker.ends(partitions);
    }

    @Override
    public void settle(Run.RunResult run) throws IOException {
        ends = broker.ends(partitions);
    }

    @Override
    public void readBack(String stream, LossCheck check) throws IOException {
        reader.read(marked, ends, value -> check.accept(value, 0, value.length));
    }

    @Override
    public void discard(String stream) throws IOException {
        broker.empty(partitions);
    }

    @Override
    public void close() {
        reader.close();
    }
}
