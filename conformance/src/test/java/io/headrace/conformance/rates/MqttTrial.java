package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3Client;
import com.hivemq.client.mqtt.mqtt3.message.publish.Mqtt3Publish;
import io.headrace.plugins.mqtt.MqttTopic;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** The {@code mqtt} source beside HiveMQ's client. Each resumes a session in which the backlog waits at QoS 1. */
final class MqttTrial extends SourceTrial {
    private final int port = MqttTopic.BROKER.get().port;
    private int turns;

    MqttTrial(int count) {
        super(count);
    }

    @Override
    void fill() {
        turns++;
        Mqtt3AsyncClient subscriber = client(session());
        subscriber.connectWith().cleanSession(false).send().join();
        subscriber
                .subscribeWith()
                .topicFilter(session())
                .qos(MqttQos.AT_LEAST_ONCE)
                .send()
                .join();
        subscriber.disconnect().join();

        Mqtt3AsyncClient publisher = client("publisher");
        publisher.connect().join();
        Orders.first(count).stream()
                .map(order -> publisher
                        .publishWith()
                        .topic(session())
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .payload(order.getBytes(UTF_8))
                        .send())
                .toList()
                .forEach(CompletableFuture::join);
        publisher.disconnect().join();
    }

    @Override
    String keys() {
        return "type: mqtt, url: 'tcp://127.0.0.1:%d', topics: [%s], clientId: %2$s, user: till, password: sesame"
                .formatted(port, session());
    }

    @Override
    void read(SyncedLog log) throws Exception {
        BlockingQueue<Mqtt3Publish> inbox = new LinkedBlockingQueue<>();
        Mqtt3AsyncClient client = client(session());
        client.publishes(MqttGlobalPublishFilter.ALL, inbox::add, Runnable::run, /* manualAcknowledgement= */ true);
        client.connectWith().cleanSession(false).send().join();
        for (int taken = 0; taken < count; ) {
            List<Mqtt3Publish> messages = takeAll(inbox);
            for (Mqtt3Publish message : messages) {
                log.add(message.getPayloadAsBytes());
            }
            log.sync();
            messages.forEach(Mqtt3Publish::acknowledge);
            taken += messages.size();
        }
        var unused = client.disconnect();
    }

    /** The name of this turn's session, and of its topic. */
    private String session() {
        return "turn" + turns;
    }

    private Mqtt3AsyncClient client(String id) {
        return Mqtt3Client.builder()
                .identifier(id)
                .serverHost("127.0.0.1")
                .serverPort(port)
                .simpleAuth()
                .username("till")
                .password("sesame".getBytes(UTF_8))
                .applySimpleAuth()
                .buildAsync();
    }
}
