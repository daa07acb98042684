package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headrace.bench.FlowTrial;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;

/** The benchmark's flow on Kafka Streams, exactly once, with JSON read and written by Jackson. */
public final class StreamsApp {
    static final String ID = "flow";
    static final String INPUT = "orders";
    static final int THREADS = Runtime.getRuntime().availableProcessors();
    static final List<String> JVM = List.of("-Xms1g", "-XX:+UseParallelGC");

    private static final ObjectMapper JSON = new ObjectMapper();

    private StreamsApp() {}

    /** Takes the broker's address. */
    public static void main(String[] args) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(INPUT, Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
                .processValues(ShardProcessor::new)
                .to(
                        (key, value, context) -> new String(
                                context.headers().lastHeader("targetDirectory").value(), UTF_8),
                        Produced.with(Serdes.ByteArray(), Serdes.ByteArray()));
        start(builder, ID, args[0]);
    }

    /** Starts an application with the settings that every comparison gives Kafka Streams, and prints each change of its state. */
    static KafkaStreams start(StreamsBuilder builder, String id, String broker) {
        KafkaStreams streams = new KafkaStreams(
                builder.build(),
                new StreamsConfig(Map.of(
                        "application.id",
                        id,
                        "bootstrap.servers",
                        broker,
                        "state.dir",
                        "state",
                        "processing.guarantee",
                        "exactly_once_v2",
                        "num.stream.threads",
                        THREADS,
                        "producer.batch.size",
                        256 << 10,
                        "producer.send.buffer.bytes",
                        -1,
                        "consumer.receive.buffer.bytes",
                        -1)));
        streams.setStateListener((now, before) -> System.out.println(now));
        streams.start();
        return streams;
    }

    private static final class ShardProcessor extends ContextualFixedKeyProcessor<byte[], byte[], byte[]> {
        @Override
        public void process(FixedKeyRecord<byte[], byte[]> record) {
            try {
                ObjectNode value = (ObjectNode) JSON.readTree(record.value());
                String offset =
                        Long.toString(context().recordMetadata().orElseThrow().offset());
                value.put("seq", "0".repeat(FlowTrial.SEQ_DIGITS - offset.length()) + offset);
                record.headers()
                        .add("targetDirectory", ("shard-" + value.get("n").asLong() % FlowTrial.SHARDS).getBytes(UTF_8))
                        .add("sender", value.get("conn").asText().getBytes(UTF_8));
                if (value.path("total").asDouble(101) > 100) {
                    context().forward(record.withValue(JSON.writeValueAsBytes(value)));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
