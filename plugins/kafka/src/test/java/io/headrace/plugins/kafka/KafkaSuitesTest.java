package io.headrace.plugins.kafka;

import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.TargetSuite;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

class KafkaSuitesTest {
    static final Kafka kafka = new Kafka();

    /** As an extension, it would be started for each inner class too. */
    @BeforeAll
    static void startBroker() throws Exception {
        kafka.beforeAll(null);
    }

    @AfterAll
    static void endBroker() throws IOException {
        kafka.afterAll(null);
    }

    @Nested
    class Source extends SourceSuite<KafkaTopic.Consumed> {
        @Override
        protected KafkaTopic.Consumed newOrigin() throws Exception {
            return new KafkaTopic.Consumed(kafka);
        }
    }

    @Nested
    class Target extends TargetSuite<KafkaTopic.Produced> {
        @Override
        protected KafkaTopic.Produced newDestination() throws Exception {
            return new KafkaTopic.Produced(kafka);
        }
    }
}
