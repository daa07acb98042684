package io.headrace.plugins.pulsar;

import io.headrace.testkit.SourceSuite;
import org.junit.jupiter.api.parallel.ResourceLock;

@ResourceLock("Pulsar's relay")
class PulsarTest extends SourceSuite<PulsarTopic> {
    @Override
    protected PulsarTopic newOrigin() throws Exception {
        return new PulsarTopic();
    }
}
