package io.headrace.plugins.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MqttTest extends SourceSuite<MqttTopic> {
    @Override
    protected MqttTopic newOrigin() throws Exception {
        return new MqttTopic();
    }

    @Test
    void aRetainedMessageArrivesOnceAndADroppedFilterEnds() throws Exception {
        origin.publish(origin.name + "/kept", "1", 1, true);
        start("").awaitValues("s", "1");
        start("");
        origin.send(List.of("2", ""));
        server.awaitValues("s", "1", "2", "{}");

        server.start("sources: {s: {" + origin.keys().replace("/#", "-new") + "}}");
        origin.publish(origin.name + "-new", "3", 1, true);
        server.awaitValues("s", "1", "2", "{}", "3");
        Subject.eventually(() -> assertThat(MqttTopic.BROKER.get().log())
                .containsPattern("[0-9a-f] " + origin.name + "/#\n(?s).*[0-9a-f]{15} " + origin.name + "/#"));
        origin.send(List.of("4"));
        origin.publish(origin.name + "-new", "5", 0, false);
        server.awaitValues("s", "1", "2", "{}", "3", "5");
    }

    @Test
    void aMessageOverTheLimitIsLeftWithTheBrokerUntilThatIsRaised() throws Exception {
        String large = "\"" + "x".repeat(200_000) + "\"";
        server.start("limits: {requestBytes: 128KiB}", "sources: {s: {" + origin.keys() + "}}");
        origin.awaitSubscription();
        origin.send(List.of("1", large, "2"));
        assertThat(server.awaitStalled("s")).contains("200002 bytes", "limits.requestBytes");

        start("").awaitValues("s", "1", large, "2");
    }

    @Test
    void anyUnicodeTopicArrivesAndCanBeAFilter() throws Exception {
        String filter = origin.name + "-🌡/+";
        origin.start(server, origin.keys().replace("topics: [", "topics: ['" + filter + "', "));
        List<String> topics = List.of(origin.name + "/😀", origin.name + "/ＡＢ（１）", origin.name + "-🌡/a");
        topics.forEach(topic -> origin.publish(topic, "1", 1, false));

        server.awaitValues("s", "1", "1", "1");
        assertThat(server.records("s"))
                .map(record -> record.at("/attributes/topic").asText())
                .isEqualTo(topics);
    }

    @Test
    void whatWaitsForRoomIsNotAcknowledgedByAStopOrALostConnection() throws Exception {
        start("").disk.leaveFree(20 << 20);
        Subject.eventually(
                () -> assertThat(server.metric("headrace_journal_disk_full")).isOne());
        origin.send(List.of("1", "2"));
        server.awaitStalled("s");
        origin.cut();
        origin.mend();
        start("").awaitStalled("s");
        server.stop();

        server.disk.leaveFree(Long.MAX_VALUE);
        start("").awaitValues("s", "1", "2");
    }

    @Test
    void aBurstAtQos0ThatOverfillsTheInboxArrivesWhole() throws Exception {
        start("").disk.leaveFree(20 << 20);
        Subject.eventually(
                () -> assertThat(server.metric("headrace_journal_disk_full")).isOne());
        Subject.numbered(1, 3000).forEach(body -> origin.publish(origin.name + "/a", body, 0, false));
        server.awaitStalled("s");

        server.disk.leaveFree(Long.MAX_VALUE);
        awaitNumbers(3000, false);
    }

    @Test
    void webSocketsCarryItToo() throws Exception {
        origin.start(
                server,
                origin.keys().replace("tcp://" + origin.address(), "ws://127.0.0.1:" + MqttTopic.WEB_PORT + "/mqtt"));
        origin.send(List.of("1"));
        server.awaitValues("s", "1");
    }

    @Test
    void tlsChecksTheAuthorityAndTheName() throws Exception {
        String secure = origin.keys().replace("tcp://" + origin.address(), "ssl://127.0.0.1:" + MqttTopic.TLS_PORT);
        String ca = ", ca: " + MqttTopic.BROKER.get().folder.resolve("tls.pem");
        assertNamed(Map.of(
                secure,
                "certificate is not trusted",
                secure.replace("127.0.0.1", "localhost") + ca,
                "certificate is not trusted"));
        origin.start(server, secure + ca);
        origin.send(List.of("1"));
        server.awaitValues("s", "1");
    }
}
