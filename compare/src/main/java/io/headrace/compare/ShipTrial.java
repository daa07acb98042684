package io.headrace.compare;

import io.headrace.bench.ChildServer;
import io.headrace.bench.FlowTrial;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.LossCheck;
import io.headrace.bench.Run;
import io.headrace.bench.WireProtocol;
import io.headrace.bench.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The {@code kafka} target beside a bare transactional producer. Headrace delivers a backlog from its journal, and the producer then
 * sends the very same messages from memory, with the same settings and as many commits.
 */
final class ShipTrial extends HeadraceSubject {
    static final String PRODUCER = "Bare producer";
    static final String VALUES_ALONE = "Bare producer, no headers";

    private static final String TOPIC = "shipped";
    private static final long COMMIT_NANOS = Duration.ofMillis(100).toNanos();
    private static final Pattern LAG = Pattern.compile("(?m)^headrace_flow_lag\\S* (\\d+)");

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
    private record ShippedMessage(byte[] value, List<Header> headers) {}

    private final List<ShippedMessage> messages = new ArrayList<>();
    private final KafkaBroker broker;
    private final Results results;
    private final List<TopicPartition> partitions;
    private final KafkaReader reader;
    private final KafkaProducer<byte[], byte[]> producer;
    private Map<TopicPartition, Long> marked = Map.of();
    private double deliverySeconds;
    private List<Long> acknowledged = List.of();

    /** The topic does not sync, so that the broker is not what both wait for. */
    ShipTrial(KafkaBroker broker, Path folder, Results results) throws IOException {
        this(broker, broker.create(TOPIC, 1, false), folder, results);
    }

    private ShipTrial(KafkaBroker broker, List<TopicPartition> partitions, Path folder, Results results)
            throws IOException {
        super(Contenders.HEADRACE, WireProtocol.HTTP, new ChildServer(folder, "128m", config(broker)));
        this.broker = broker;
        this.results = results;
        this.partitions = partitions;
        this.reader = new KafkaReader(broker);
        this.producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.address.toString(),
                        "transactional.id",
                        "bare",
                        "batch.size",
                        256 << 10,
                        "send.buffer.bytes",
                        -1),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        producer.initTransactions();
    }

    private static String config(KafkaBroker broker) {
        return "flows: {ship: {from: 'bench-*', targets: [{type: kafka, brokers: '" + broker.address + "', topic: "
                + TOPIC + "}]}}";
    }

    /** Headrace's turn comes first. */
    Rounds.Round take(String contender, Rounds rounds, Workload work, long maxBytes)
            throws IOException, InterruptedException {
        if (contender.equals(name)) {
            Rounds.Round round = rounds.load(this, work, Run.AT_PEAK, maxBytes);
            acknowledged = round.run().acknowledged();
            return timed(deliverySeconds);
        }

        System.gc();
        marked = broker.ends(partitions);
        double seconds = produce(contender.equals(PRODUCER));
        LossCheck check = new LossCheck(work, acknowledged);
        reader.read(marked, broker.ends(partitions), value -> check.accept(value, 0, value.length));
        results.count(contender, messages.size(), check);
        broker.empty(partitions);
        return timed(seconds);
    }

    private Rounds.Round timed(double seconds) {
        return new Rounds.Round(new Run.RunResult(acknowledged, seconds, new Histogram(3)), 0, 0);
    }

    @Override
    public void mark(String stream) throws IOException {
        messages.clear();
        post("/v1/flows/ship/pause");
        marked = broker.ends(partitions);
    }

    @Override
    public void settle(Run.RunResult run) throws IOException {
        long written = metric(FlowTrial.WRITTEN);
        post("/v1/flows/ship/resume");
        long started = System.nanoTime();
        boolean hasBegun = false;
        // The clock starts as the first record goes, since the bare producer has connected beforehand too.
        for (long deadline = started + PATIENCE.toNanos(); metric(LAG) > 0 && System.nanoTime() - deadline < 0; ) {
            long now = System.nanoTime();
            hasBegun = hasBegun || metric(FlowTrial.WRITTEN) > written;
            started = hasBegun ? started : now;
            LockSupport.parkNanos((hasBegun ? 3 : 1) * FlowTrial.POLL_NANOS);
        }
        deliverySeconds = (System.nanoTime() - started) / 1e9;
    }

    @Override
    public void readBack(String stream, LossCheck check) throws IOException {
        Map<Header, Header> known = new HashMap<>();
        reader.readMessages(marked, broker.ends(partitions), message -> {
            check.accept(message.value(), 0, message.value().length);
            messages.add(new ShippedMessage(
                    message.value(),
                    Stream.of(message.headers().toArray())
                            .map(header -> known.computeIfAbsent(header, same -> same))
                            .toList()));
        });
    }

    @Override
    public void discard(String stream) throws IOException {
        super.discard(stream);
        broker.empty(partitions);
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        reader.close();
        super.close();
    }

    private double produce(boolean withHeaders) {
        long started = System.nanoTime();
        long begun = started;
        producer.beginTransaction();
        for (int i = 0; i < messages.size(); i++) {
            var unused = producer.send(new ProducerRecord<>(
                    TOPIC,
                    0,
                    null,
                    null,
                    messages.get(i).value(),
                    withHeaders ? messages.get(i).headers() : null));
            if (i % 1000 == 0 && System.nanoTime() - begun > COMMIT_NANOS) {
                producer.commitTransaction();
                producer.beginTransaction();
                begun = System.nanoTime();
            }
        }
        producer.commitTransaction();
        return (System.nanoTime() - started) / 1e9;
    }
}
