package io.headrace.plugins.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RabbitTest extends SourceSuite<BrokerQueue> {
    @Override
    protected BrokerQueue newOrigin() throws Exception {
        return new BrokerQueue();
    }

    @Test
    void aMissingQueueIsDeclaredAndBound() throws Exception {
        String queue = origin.name + "-new";
        origin.start(
                server,
                origin.keys().replace(origin.name, queue) + ", exchange: amq.topic, routingKeys: ['" + queue
                        + ".*'], format: text");
        Subject.eventually(() -> {
            origin.channel.basicPublish("amq.topic", queue + ".a", null, "hei på deg".getBytes(UTF_8));
            assertThat(server.values("s")).contains("{\"text\":\"hei på deg\"}");
        });
    }

    @Test
    void anEmptyOrBlankMessageKeepsItsAttributes() throws Exception {
        for (String format : List.of("json", "csv")) {
            origin.start(server, origin.keys() + ", format: " + format + ", stream: " + format);
            origin.send(List.of("", "\r\n", "\uFEFF", " \t\n"));
            server.awaitValues(format, "{}", "{}", "{}", "{}");
            assertThat(server.records(format))
                    .map(record -> record.at("/attributes/colour").asText())
                    .containsOnly("blå");
        }
    }

    @Test
    void aMessageThatWaitsForRoomIsDeliveredOnce() throws Exception {
        start("").disk.leaveFree(20 << 20);
        Subject.eventually(
                () -> assertThat(server.metric("headrace_journal_disk_full")).isOne());
        origin.send(List.of("1"));
        server.awaitStalled("s");
        server.disk.leaveFree(Long.MAX_VALUE);

        server.awaitValues("s", "1");
        assertThat(server.records("s").get(0).at("/attributes/redelivered").asText())
                .isEqualTo("false");
    }

    @Test
    void aMessageOverTheLimitIsHeldAndFailsARunThatIsToEnd() throws Exception {
        String large = "\"" + "x".repeat(200_000) + "\"";
        origin.send(List.of("1", large, "2"));
        server.start("limits: {requestBytes: 128KiB}", "sources: {s: {" + origin.keys() + "}}");
        assertThat(server.awaitStalled("s")).contains("200002 bytes", "holds it");
        assertThat(origin.channel.consumerCount(origin.name)).isOne();
        assertThat(server.drain()).isFalse();

        start("").awaitValues("s", "1", large, "2");
    }

    @Test
    void trustedSendersMaySteerTargets() throws Exception {
        origin.send(List.of("1"));
        start(", trustHeaders: true").awaitValues("s", "1");
        assertThat(server.records("s").get(0).get("attributes").toString())
                .contains("\"targetDirectory\":\"elsewhere\"")
                .doesNotContain(Subject.WRONG_SECRET);
    }

    @Test
    void tlsChecksTheAuthorityAndTheName() throws Exception {
        String secure =
                origin.keys().replace("amqp://" + origin.address(), "amqps://127.0.0.1:" + BrokerQueue.TLS_PORT);
        String ca = ", ca: " + BrokerQueue.BROKER.get().folder.resolve("tls.pem");
        assertNamed(Map.of(
                secure,
                "certificate is not trusted",
                secure.replace("127.0.0.1", "localhost") + ca,
                "certificate is not trusted"));
        origin.send(List.of("1"));
        origin.start(server, secure + ca).awaitValues("s", "1");
    }
}
