package io.headrace.conformance;

import io.headrace.conformance.systems.PulsarTopic;
import io.headrace.testkit.SourceSuite;
import org.junit.jupiter.api.parallel.ResourceLock;

@ResourceLock("Pulsar's relay")
class PulsarIT extends SourceSuite<PulsarTopic> {
    @Override
    protected PulsarTopic newOrigin() throws Exception {
        return new PulsarTopic();
    }
}
