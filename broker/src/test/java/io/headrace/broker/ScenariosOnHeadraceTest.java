package io.headrace.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ScenariosOnHeadraceTest extends Scenarios {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    /** A record of another stream comes first, so that no topic starts at the journal's first offset. */
    @BeforeEach
    void start() throws IOException {
        server.start("sources: {kafka: {type: kafka-server, listen: 0, joinDelay: 500ms}, http: {type: http}}")
                .post("other", "{}");
    }

    @Override
    String address() {
        return server.address("kafka").toString();
    }

    @Test
    void kafkasOwnToolsCreateListAndDescribe() throws Exception {
        assertThat(tool("TopicCommand", "--create --topic orders --partitions 2"))
                .contains("Created topic orders");
        RealClient.JAVA.produce(address(), "orders", "none", List.of("a|1"));
        server.call("admin", "POST", "/v1/groups/billing/reset?to=earliest&stream=orders", new byte[0]);

        assertThat(tool("TopicCommand", "--describe"))
                .contains("Topic: other")
                .containsPattern("Topic: orders.*PartitionCount: 2");
        assertThat(tool("consumer.group.ConsumerGroupCommand", "--describe --all-groups"))
                .containsPattern("billing +orders +1 +0 +3 ");
    }

    private String tool(String name, String arguments) throws Exception {
        return RealClient.run(
                Stream.concat(
                                Stream.of(
                                        System.getProperty("java.home") + "/bin/java",
                                        "-XX:TieredStopAtLevel=1",
                                        "-cp",
                                        System.getProperty("java.class.path"),
                                        "org.apache.kafka.tools." + name,
                                        "--bootstrap-server",
                                        address()),
                                Stream.of(arguments.split(" ", -1)))
                        .toList(),
                "");
    }
}
