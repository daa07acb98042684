package io.headrace.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.plugins.aws.KinesisStream;
import io.headrace.plugins.aws.S3Bucket;
import io.headrace.plugins.mqtt.MqttTopic;
import io.headrace.rig.Project;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Relay;
import io.headrace.testkit.Subject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What connectors store at version 1, which every later release must open whole. Never regenerate it. */
class StoredConnectorsIT {
    private static final Path FIXTURE = Project.ROOT.resolve("conformance/src/test/fixtures/connectors-v1");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    /** It has read 1 and 2 from each source, and was cut off just as its object of them was complete. */
    @Test
    void eachGoesOnFromWhereItWas() throws Exception {
        Project.copy(FIXTURE, server.folder());
        Path uploads = Project.list(server.data().resolve("staging")).get(0).resolve(".headrace-uploads");
        Files.writeString(
                uploads, Files.readString(uploads).replaceAll("\"at\":\\d+", "\"at\":" + System.currentTimeMillis()));
        S3Bucket bucket = new S3Bucket();
        try (Relay s3 = bucket.open("stored");
                MqttTopic topic = new MqttTopic();
                KinesisStream stream = KinesisStream.withStoppedClock("stored")) {
            bucket.put("in/a.ndjson", "1\n2\n3\n".getBytes(UTF_8));
            stream.send(List.of("1", "2"));
            stream.send(List.of("3"));

            server.start(
                    "sources: {mqtt: {%s}, kinesis: {%s}, s3: {%s, path: in}}"
                            .formatted(topic.keys(), stream.keys(), bucket.keys(s3.address())),
                    "flows: {f: {from: kinesis, targets: [{id: t, %s, root: lake, maxIdle: 200ms}]}}"
                            .formatted(bucket.keys(s3.address())));

            server.awaitValues("kinesis", "1", "2", "3");
            server.awaitValues("s3", "1", "2", "3");
            Subject.eventually(() -> assertThat(bucket.paths()).hasSize(2));
            assertThat(bucket.get(bucket.paths().get(1))).asString(UTF_8).isEqualTo("3\n");
            topic.awaitSubscription();
            assertThat(MqttTopic.BROKER.get().log()).contains("headrace7ba6f01127464f6 1 " + topic.name);
        }
    }
}
