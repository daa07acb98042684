package io.headrace.broker;

import io.headrace.plugins.kafka.Kafka;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Shows that the scenarios ask only for what Kafka does. */
@EnabledIfSystemProperty(
        named = "headrace.comparisons",
        matches = "true",
        disabledReason =
                "This tests Kafka itself. Ask for it with -Dheadrace.comparisons=true when a scenario changes.")
class ScenariosOnKafkaTest extends Scenarios {
    @RegisterExtension
    static final Kafka KAFKA = new Kafka();

    @Override
    String address() {
        return KAFKA.address();
    }
}
