package io.headrace.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.plugins.aws.KinesisStream;
import io.headrace.plugins.aws.S3Bucket;
import io.headrace.plugins.aws.SqsQueue;
import io.headrace.plugins.azure.AzuriteContainer;
import io.headrace.plugins.ftp.FtpFolder;
import io.headrace.plugins.ftp.SftpFolder;
import io.headrace.plugins.jms.JmsQueue;
import io.headrace.plugins.mqtt.MqttTopic;
import io.headrace.plugins.pubsub.PubSub;
import io.headrace.plugins.pulsar.PulsarTopic;
import io.headrace.plugins.rabbitmq.BrokerQueue;
import io.headrace.rig.Dropped;
import io.headrace.rig.Landed;
import io.headrace.server.config.Plugin;
import io.headrace.testkit.Destination;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One server has every connector, each with its own class loader as in a release, and is killed while they work. */
@DisabledIfEnvironmentVariable(named = "CI", matches = ".+", disabledReason = "It does not fit in CI's half hour.")
class KillIT {
    private static final int ROUNDS = Integer.getInteger("headrace.kills", 1);
    private static final int BATCH = 10;

    @RegisterExtension
    final Shell shell = new Shell();

    private final Map<String, Origin> origins = new LinkedHashMap<>();
    private final Map<String, Destination> destinations = new LinkedHashMap<>();
    private final Random random = new Random(11);
    private int sent;

    @AfterEach
    void dropSubjects() {
        CloseHelper.closeAll(origins.values());
        CloseHelper.closeAll(destinations.values());
    }

    @Test
    void nothingIsLostAndWhatIsExactIsNotRepeated() throws Exception {
        addPlugins();
        makeSubjects();
        shell.write("config.yaml", config());
        for (int round = 0; round < ROUNDS; round++) {
            Child server = serve();
            Subject.eventually(() -> assertThat(server.get("/v1/status").json().findValuesAsText("state"))
                    .containsOnly("running"));
            ((MqttTopic) origins.get("mqtt")).awaitSubscription();
            for (int batches = 3 + random.nextInt(6); batches > 0; batches--) {
                send();
                LockSupport.parkNanos(random.nextLong(300_000_000)); // The seed picks the moment of the kill.
            }
            server.kill();
            send();
        }

        Child server = serve();
        origins.forEach((id, origin) ->
                Subject.eventually(() -> origin.assertHas(Subject.numbers(server.values(id)), sent, true)));
        for (Destination destination : destinations.values()) {
            Subject.eventually(() -> destination.assertHas(Subject.numbers(destination.values()), sent, true));
        }
        server.terminate().expect(0);
    }

    private static void addPlugins() throws IOException {
        for (Plugin plugin : Plugin.all()) {
            Release.addPlugin(plugin.folder());
        }
    }

    private void makeSubjects() throws Exception {
        origins.put("kinesis", new KinesisStream());
        origins.put("s3", new Dropped(new S3Bucket()));
        origins.put("blob", new Dropped(new AzuriteContainer()));
        origins.put("sftp", new Dropped(new SftpFolder()));
        origins.put("ftps", new Dropped(new FtpFolder(FtpFolder.Kind.EXPLICIT_TLS)));
        origins.put("mqtt", new MqttTopic());
        origins.put("rabbitmq", new BrokerQueue());
        origins.put("sqs", new SqsQueue());
        origins.put("pulsar", new PulsarTopic());
        destinations.put("to-s3", new Landed(new S3Bucket()));
        destinations.put("to-blob", new Landed(new AzuriteContainer()));
        destinations.put("to-jms", new JmsQueue());
        if (PubSub.isInstalled()) {
            origins.put("pubsub", new PubSub.Pulled());
            destinations.put("to-pubsub", new PubSub.Published());
        }
    }

    /** The flows read a source that is exact. */
    private String config() {
        StringBuilder config = new StringBuilder("sources:\n");
        origins.forEach((id, origin) -> config.append(
                "  %s: {%s%s}\n".formatted(id, origin.keys(), origin instanceof Dropped ? ", archiveTo: done" : "")));
        config.append("flows:\n");
        destinations.forEach((id, destination) -> config.append("  %s: {from: kinesis, targets: [{%s%s}]}\n"
                .formatted(id, destination.keys(), destination instanceof Landed ? ", maxRecords: 7" : "")));
        return config.toString();
    }

    private Child serve() throws IOException {
        return shell.sh("JAVA_OPTS=\"$JAVA_OPTS -Xmx512m\" exec headrace run config.yaml --admin 0")
                .awaitReady();
    }

    private void send() throws Exception {
        List<Origin> turns = new ArrayList<>(origins.values());
        Collections.shuffle(turns, random);
        for (Origin origin : turns) {
            origin.send(Subject.numbered(sent + 1, sent + BATCH));
        }
        sent += BATCH;
    }
}
