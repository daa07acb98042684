package io.headrace.plugins.mqtt;

import com.hivemq.client.mqtt.mqtt3.message.subscribe.suback.Mqtt3SubAckReturnCode;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.util.List;
import java.util.UUID;

/** A session that outlives its connections, so that the broker keeps what arrives in between. */
final class MqttSession {
    private static final String POSITION = "session";

    private MqttSession() {}

    /** Connects to the stored session, or a new one, and brings its subscriptions in line with the config. */
    static MqttConnection resume(MqttType.Config config, Inlet inlet) throws Exception {
        StoredDocument stored = inlet.position(POSITION);

        String id = config.clientId() != null
                ? config.clientId()
                : stored != null ? stored.text("clientId") : newClientId();
        boolean isKnown = stored != null && stored.text("clientId").equals(id);
        if (!isKnown) {
            remember(inlet, id, List.of());
        }
        MqttConnection connection = new MqttConnection(config, id);
        try {
            List<String> before = stored != null && isKnown ? stored.texts("topics") : List.of();
            if (!connection.connect() && !before.isEmpty()) {
                inlet.warn("the broker has forgotten the session " + id
                        + ", and with it any messages that it kept. Turn on its persistence.");
                before = List.of();
                remember(inlet, id, before);
            }
            if (!before.equals(config.topics())) {
                subscribe(connection, before, config.topics(), inlet);
                remember(inlet, id, config.topics());
            }
            return connection;
        } catch (Exception e) {
            connection.close();
            throw e;
        }
    }

    /** Only to what is new, since each subscription has the broker send its retained messages again. */
    private static void subscribe(MqttConnection connection, List<String> before, List<String> wanted, Inlet inlet)
            throws Exception {
        for (String topic : wanted) {
            Mqtt3SubAckReturnCode granted =
                    before.contains(topic) ? Mqtt3SubAckReturnCode.SUCCESS_MAXIMUM_QOS_1 : connection.subscribe(topic);
            if (granted == Mqtt3SubAckReturnCode.FAILURE) {
                throw new Remote.Trouble(
                        "it refused the subscription to " + Names.quote(topic) + ". Allow this user to read it.");
            }
            if (granted == Mqtt3SubAckReturnCode.SUCCESS_MAXIMUM_QOS_0) {
                inlet.warn("the broker grants only QoS 0 for " + Names.quote(topic)
                        + ", so a crash or an outage loses messages. Allow QoS 1.");
            }
        }
        for (String topic : before) {
            if (!wanted.contains(topic)) {
                connection.unsubscribe(topic);
            }
        }
    }

    private static void remember(Inlet inlet, String id, List<String> topics) throws IOException {
        inlet.commit(POSITION, Documents.object("clientId", id, "topics", topics));
    }

    /** Brokers need take no more than 23 letters and digits. */
    static String newClientId() {
        return "headrace" + UUID.randomUUID().toString().replace("-", "").substring(0, 15);
    }
}
