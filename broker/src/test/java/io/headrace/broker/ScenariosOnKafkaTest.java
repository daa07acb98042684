package io.headrace.broker;

import io.headrace.plugins.kafka.Kafka;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Shows that the scenarios ask only for what Kafka does. */
class ScenariosOnKafkaTest extends Scenarios {
    @RegisterExtension
    static final Kafka KAFKA = new Kafka();

    @Override
    String address() {
        return KAFKA.address();
    }
}
