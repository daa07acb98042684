package io.headrace.plugins.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Daemon;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.pulsar.client.api.AuthenticationFactory;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;

/** A topic on a standalone Pulsar. Its clients are told where to connect, so all topics share one relay. */
public final class PulsarTopic extends Origin {
    private static final String KEY = "a key of thirty-two bytes or more";

    private record Broker(int port, Relay relay, String token, PulsarClient client) {}

    private static final Supplier<Broker> BROKER = Daemon.once(() -> {
        Daemon broker = new Daemon();
        int outside = Relay.freePort();
        Relay relay = new Relay(outside);
        String token = token();
        broker.write("key", KEY);
        broker.write("broker.conf", """
                clusterName=standalone
                bindAddress=127.0.0.1
                advertisedAddress=127.0.0.1
                listeningInterface=lo
                allowLoopback=true
                brokerServicePort=%d
                webServicePort=%d
                advertisedListeners=inside:pulsar://127.0.0.1:%1$d,outside:pulsar://%s
                internalListenerName=inside
                bindAddresses=outside:pulsar://127.0.0.1:%d
                managedLedgerDefaultEnsembleSize=1
                managedLedgerDefaultWriteQuorum=1
                managedLedgerDefaultAckQuorum=1
                journalSyncData=false
                diskUsageThreshold=0.999
                diskUsageWarnThreshold=0.998
                systemTopicEnabled=false
                topicLevelPoliciesEnabled=false
                loadBalancerEnabled=false
                webSocketServiceEnabled=false
                defaultRetentionTimeInMinutes=60
                defaultRetentionSizeInMB=100
                authenticationEnabled=true
                authenticationProviders=org.apache.pulsar.broker.authentication.AuthenticationProviderToken
                tokenSecretKey=file://%s/key
                brokerClientAuthenticationPlugin=org.apache.pulsar.client.impl.auth.AuthenticationToken
                brokerClientAuthenticationParameters=token:%s
                """.formatted(
                        broker.port, Relay.freePort(), relay.address(), outside, broker.folder, token));
        broker.startJava(
                "--add-opens=java.base/java.io=ALL-UNNAMED",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.net=ALL-UNNAMED",
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-cp",
                Daemon.jars("pulsar/broker") + "/*",
                "org.apache.pulsar.PulsarStandaloneStarter",
                "--config",
                "broker.conf",
                "--no-functions-worker",
                "--no-stream-storage",
                "--bookkeeper-port",
                "" + Relay.freePort());
        PulsarClient client = PulsarClient.builder()
                .serviceUrl("pulsar://127.0.0.1:" + broker.port)
                .authentication(AuthenticationFactory.token(token))
                .build();
        await().atMost(Duration.ofMinutes(3))
                .ignoreExceptions()
                .untilAsserted(
                        () -> client.newProducer().topic("ready").create().close());
        return new Broker(broker.port, relay, token, client);
    });

    private final Producer<byte[]> producer =
            BROKER.get().client().newProducer().topic(name).create();

    public PulsarTopic() throws IOException {
        relay = BROKER.get().relay();
    }

    /** The server's own address, which bypasses the relay. */
    public static String serverAddress() {
        return "127.0.0.1:" + BROKER.get().port();
    }

    public static PulsarClient client() {
        return BROKER.get().client();
    }

    @Override
    public String keys() {
        return "type: pulsar, url: 'pulsar://%s', topics: [%s], token: %s"
                .formatted(address(), name, BROKER.get().token());
    }

    @Override
    public boolean isQueue() {
        return true;
    }

    @Override
    public boolean isExact() {
        return false;
    }

    @Override
    public Map<String, String> mistakes() {
        return Map.of(
                keys().replace(BROKER.get().token(), WRONG_SECRET),
                "Check token",
                keys().replace(name, "no/such/topic"),
                "[no/such/topic], or its namespace, does not exist. Check topics");
    }

    @Override
    public void send(List<String> bodies) {
        bodies.stream()
                .map(body -> producer.newMessage()
                        .key("k")
                        .properties(headers())
                        .value(body.getBytes(UTF_8))
                        .sendAsync())
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of("pulsar.topic", "persistent://public/default/" + name, "pulsar.key", "k", "colour", "blå");
    }

    @Override
    public void close() throws IOException {
        producer.close();
    }

    private static String token() throws GeneralSecurityException {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        String signed = base64.encodeToString("{\"alg\":\"HS256\"}".getBytes(UTF_8)) + "."
                + base64.encodeToString("{\"sub\":\"till\"}".getBytes(UTF_8));
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(KEY.getBytes(UTF_8), "HmacSHA256"));
        return signed + "." + base64.encodeToString(mac.doFinal(signed.getBytes(UTF_8)));
    }
}
