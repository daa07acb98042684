package io.headrace.plugins.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3BlockingClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3Client;
import io.headrace.rig.Daemon;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.agrona.CloseHelper;

/** Topics on Mosquitto. */
public final class MqttTopic extends Origin {
    public static final int TLS_PORT = Relay.freePort();
    public static final int WEB_PORT = Relay.freePort();
    public static final Supplier<Daemon> BROKER = Daemon.once(() -> {
        Daemon broker = new Daemon();
        broker.certify("tls", "IP:127.0.0.1");
        broker.run(Daemon.program("mosquitto_passwd"), "-b", "-c", "users", "till", "sesame");
        broker.write("config", """
                user %s
                password_file users
                max_queued_messages 0
                set_tcp_nodelay true
                log_type subscribe
                log_type unsubscribe
                listener %d 127.0.0.1
                certfile tls.pem
                keyfile tls.key
                listener %d 127.0.0.1
                protocol websockets
                socket_domain ipv4
                listener %d 127.0.0.1
                """.formatted(System.getProperty("user.name"), TLS_PORT, WEB_PORT, broker.port));
        return broker.start(Daemon.program("mosquitto"), "-c", "config");
    });

    private final Mqtt3BlockingClient client = Mqtt3Client.builder()
            .identifier(name)
            .serverHost("127.0.0.1")
            .serverPort(BROKER.get().port)
            .buildBlocking();

    public MqttTopic() throws IOException {
        relay = new Relay(BROKER.get().port);
        client.connectWith()
                .simpleAuth()
                .username("till")
                .password("sesame".getBytes(UTF_8))
                .applySimpleAuth()
                .send();
    }

    @Override
    public String keys() {
        return "type: mqtt, url: 'tcp://%s', topics: ['%s/#'], user: till, password: sesame".formatted(address(), name);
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
        return Map.of(keys().replace("sesame", WRONG_SECRET), "Check user and password");
    }

    @Override
    public LocalServer start(LocalServer server, String keys) throws Exception {
        super.start(server, keys);
        awaitSubscription();
        return server;
    }

    public void publish(String topic, String body, int qos, boolean isRetained) {
        client.publishWith()
                .topic(topic)
                .payload(body.getBytes(UTF_8))
                .qos(MqttQos.fromCode(qos))
                .retain(isRetained)
                .send();
    }

    public void awaitSubscription() {
        eventually(() -> assertThat(BROKER.get().log()).contains(" " + name + "/#"));
    }

    @Override
    public void send(List<String> bodies) {
        for (String body : bodies) {
            publish(name + "/å", body, 1, false);
        }
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of("topic", name + "/å");
    }

    @Override
    public void close() throws IOException {
        CloseHelper.quietClose(client::disconnect);
        super.close();
    }
}
