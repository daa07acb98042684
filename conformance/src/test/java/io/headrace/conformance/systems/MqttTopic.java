package io.headrace.conformance.systems;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Kafka;
import io.headrace.app.rig.LocalServer;
import io.headrace.app.rig.Relay;
import io.headrace.conformance.rig.Daemon;
import io.headrace.conformance.rig.Origin;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** Topics on Mosquitto. */
public final class MqttTopic extends Origin {
    public static final int TLS_PORT = Kafka.freePort();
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
                """.formatted(System.getProperty("user.name"), TLS_PORT, broker.port));
        return broker.start(Daemon.program("mosquitto"), "-c", "config");
    });

    public final MqttClient client =
            new MqttClient("tcp://127.0.0.1:" + BROKER.get().port, name, new MemoryPersistence());

    public MqttTopic() throws IOException, MqttException {
        relay = new Relay(BROKER.get().port);
        MqttConnectOptions login = new MqttConnectOptions();
        login.setUserName("till");
        login.setPassword("sesame".toCharArray());
        login.setMaxInflight(1000);
        client.connect(login);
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

    public void awaitSubscription() {
        eventually(() -> assertThat(BROKER.get().log()).contains(" " + name + "/#"));
    }

    @Override
    public void send(List<String> bodies) throws MqttException {
        for (String body : bodies) {
            client.publish(name + "/å", body.getBytes(UTF_8), 1, false);
        }
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of("topic", name + "/å");
    }

    @Override
    public void close() throws IOException {
        CloseHelper.quietCloseAll(() -> client.disconnect(0), client);
        super.close();
    }
}
