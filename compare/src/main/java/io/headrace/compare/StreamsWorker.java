package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headrace.bench.FlowTrial;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** The flow of {@link ClusterTrial} as a plain Kafka Streams program. It writes the values and headers that a worker writes. */
public final class StreamsWorker {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final DateTimeFormatter CHANGE_PREFIX =
            DateTimeFormatter.ofPattern("uuuuMMddHHmmssSS", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final DateTimeFormatter ISO = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final byte[] INSERT = bytes("INSERT");

    private StreamsWorker() {}

    /** Takes the broker's address, the consumer group, the input topic and the output topic. */
    @SuppressWarnings("removal") // The partitioner's one abstract method is marked so.
    public static void main(String[] args) {
        StreamPartitioner<byte[], Outgoing> likeInput =
                (topic, key, value, count) -> Optional.of(Set.of(value.inputPartition() % count));
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(args[2], Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
                .processValues(OrderProcessor::new)
                .to(
                        args[3],
                        Produced.with(
                                Serdes.ByteArray(),
                                Serdes.serdeFrom(
                                        (topic, value) -> value.json(), (topic, json) -> new Outgoing(0, json)),
                                likeInput));
        StreamsApp.start(builder, args[1], args[0]);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    @SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
    private record Outgoing(int inputPartition, byte[] json) {}

    private static final class OrderProcessor extends ContextualFixedKeyProcessor<byte[], byte[], Outgoing> {
        private long millis = -1;
        private String changePrefix = "";
        private byte[] iso = {};

        @Override
        public void process(FixedKeyRecord<byte[], byte[]> record) {
            if (record.timestamp() != millis) {
                millis = record.timestamp();
                changePrefix = CHANGE_PREFIX.format(Instant.ofEpochMilli(millis));
                iso = bytes(ISO.format(Instant.ofEpochMilli(millis)));
            }
            RecordMetadata place = context().recordMetadata().orElseThrow();
            String offset = Long.toString(place.offset());
            String seq =
                    changePrefix + "0".repeat(FlowTrial.SEQ_DIGITS - changePrefix.length() - offset.length()) + offset;
            try {
                ObjectNode value = (ObjectNode) JSON.readTree(record.value());
                value.put("seq", seq);
                record.headers()
                        .add("topic", bytes(place.topic()))
                        .add("partition", bytes(Integer.toString(place.partition())))
                        .add("offset", bytes(offset))
                        .add("timestamp", bytes(Long.toString(millis)))
                        .add("targetDirectory", bytes("shard-" + value.get("n").asLong() % FlowTrial.SHARDS))
                        .add("sender", bytes(value.get("conn").asText()))
                        .add("Q_H_CHANGE_SEQ", bytes(seq))
                        .add(
                                "headrace.origin",
                                bytes("1 PLAIN " + offset + " " + 1000 * millis + " " + place.topic() + " "
                                        + ClusterTrial.FLOW))
                        .add("Q_H_OPERATION", INSERT)
                        .add("Q_H_TIMESTAMP", iso)
                        .add("Q_H_COMMIT_TIMESTAMP", iso);
                if (value.path("total").asDouble(101) > 100) {
                    context().forward(record.withValue(new Outgoing(place.partition(), JSON.writeValueAsBytes(value))));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
