package io.headrace.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.plugins.mqtt.MqttTopic;
import io.headrace.rig.Project;
import io.headrace.testkit.Needs;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a user of the release archive does to get a plugin. */
@DisabledIfEnvironmentVariable(named = "CI", matches = ".+", disabledReason = "It does not fit in CI's half hour.")
class PluginIT {
    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void theArchiveHasNoClientAndOneCommandAddsOne() throws Exception {
        Needs.program("mvn");
        Path archive = Project.ROOT.resolve("app/target/" + Release.HOME.getFileName() + ".tar.gz");
        shell.sh("mkdir 'my copy' && tar xzf \"$1\" -C 'my copy' --strip-components=1", archive.toString())
                .expect(0);
        assertThat(Project.filesBelow(shell.path("my copy")))
                .map(file -> file.getFileName().toString())
                .filteredOn(name -> name.endsWith(".jar"))
                .isNotEmpty()
                .noneMatch(
                        name -> name.matches(
                                ".*(hivemq|amqp|artemis|jms|aws|sdk-core|azure|sshd|commons-net|pulsar|pubsub|grpc|core-io|debezium).*"));

        shell.write(
                "lookup.yaml",
                "flows: {f: {from: [in], targets: [{type: stream, stream: out}], stages: [{type: lookup, into: /row,"
                        + " key: \"${record:value('/id')}\","
                        + " couchbase: {url: 'couchbase://127.0.0.1', user: u, password: p, bucket: b}}]}}");
        assertThat(headrace("check lookup.yaml").expect(2).err()).contains("'headrace plugin add couchbase'");

        try (MqttTopic topic = new MqttTopic()) {
            topic.publish(topic.name + "/kept", "1", 1, true);
            shell.write("config.yaml", "sources: {s: {" + topic.keys() + "}}");
            assertThat(headrace("check config.yaml").expect(2).err()).contains("'headrace plugin add mqtt'");
            assertThat(headrace("plugin add mqt").expect(2).err()).contains("mqtt");

            headrace("plugin add mqtt").expect(0);
            assertThat(headrace("plugin list").expect(0).out())
                    .containsPattern("mqtt +added")
                    .containsPattern("aws +not added");
            headrace("run config.yaml --once").expect(0);
            assertThat(headrace("replay --stream s --values").expect(0).out()).isEqualTo("1\n");

            shell.write("config.yaml", "sources: {s: {" + topic.keys().replace("tcp:", "ssl:") + ", ca: config.yaml}}");
            assertThat(headrace("run config.yaml --once").expect(2).err()).contains("holds no sound certificate");
        }
    }

    private Child headrace(String arguments) throws IOException {
        return shell.sh("'my copy/bin/headrace' " + arguments);
    }
}
