package io.headrace.plugins.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Destination;
import io.headrace.testkit.Origin;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Topics on Kafka. Its clients are told where to connect, so all topics share one relay. */
public final class KafkaTopic {
    private KafkaTopic() {}

    /** What the source reads. */
    public static final class Consumed extends Origin {
        private final Kafka kafka;

        public Consumed(Kafka kafka) throws Exception {
            this.kafka = kafka;
            this.relay = kafka.proxy;
            kafka.create(name, 1, Map.of());
        }

        @Override
        public String keys() {
            return "type: kafka, brokers: '%s', topics: [%s]".formatted(address(), name);
        }

        @Override
        public boolean isExact() {
            return true;
        }

        @Override
        public Map<String, String> mistakes() {
            return Map.of("type: kafka, topics: [t], " + kafka.secured(WRONG_SECRET), "Check the credentials");
        }

        @Override
        public void send(List<String> bodies) throws Exception {
            String[] headers = headers().entrySet().stream()
                    .flatMap(header -> Stream.of(header.getKey(), header.getValue()))
                    .toArray(String[]::new);
            for (String body : bodies) {
                kafka.send(name, 0, "k", body, headers);
            }
        }

        @Override
        public Map<String, String> attributes() {
            return Map.of("topic", name, "partition", "0", "offset", "0", "kafkaMessageKey", "k", "colour", "blå");
        }

        @Override
        public void close() {}
    }

    /** What the target writes to. */
    public static final class Produced extends Destination {
        private final Kafka kafka;

        public Produced(Kafka kafka) throws Exception {
            this.kafka = kafka;
            this.relay = kafka.proxy;
            kafka.create(name, 1, Map.of());
        }

        @Override
        public String keys() {
            return "type: kafka, brokers: '%s', topic: \"${record:attributeOrDefault('to', '%s')}\""
                    .formatted(address(), name);
        }

        @Override
        public boolean isExact() {
            return true;
        }

        @Override
        public Map<String, String> mistakes() {
            return Map.of("type: kafka, topic: t, " + kafka.secured(WRONG_SECRET), "Check the credentials");
        }

        @Override
        public List<String> values() {
            return kafka.values(name);
        }

        @Override
        public void assertColoured() {
            assertThat(kafka.read(name))
                    .singleElement()
                    .satisfies(message -> assertThat(Kafka.headers(message)).containsEntry("colour.of-it", "blå"));
        }

        @Override
        public Map.Entry<String, String> poison() {
            return Map.entry("to", "no topic");
        }

        @Override
        public void close() {}
    }
}
