package io.headrace.plugins.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class PubSubSourceTest extends SourceSuite<PubSub.Pulled> {
    @Override
    protected PubSub.Pulled newOrigin() throws Exception {
        return new PubSub.Pulled();
    }

    @Test
    void aMessageOfAttributesAloneIsKept() throws Exception {
        origin.send(List.of(""));
        start("").awaitValues("s", "{}");
        assertThat(server.records("s").get(0).at("/attributes/colour").asText()).isEqualTo("blå");
    }

    @Test
    void runOnceTakesWhatIsWaiting() throws Exception {
        origin.send(Subject.numbered(1, 1000));
        origin.send(Subject.numbered(1001, 1200));
        Files.writeString(server.config(), "sources: {s: {" + origin.keys() + "}}");
        assertThat(server.drain()).isTrue();
        origin.assertHas(Subject.numbers(server.start().values("s")), 1200, false);
    }
}
