package io.headrace.plugins.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Daemon;
import io.headrace.testkit.Destination;
import io.headrace.testkit.Json;
import io.headrace.testkit.Relay;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;

/** A queue on Apache Artemis, which runs in this JVM. */
public final class JmsQueue extends Destination {
    private static final Supplier<Integer> PORT = Daemon.once(() -> {
        int port = Relay.freePort();
        new EmbeddedActiveMQ()
                .setConfiguration(new ConfigurationImpl()
                        .setPersistenceEnabled(false)
                        .setJMXManagementEnabled(false)
                        .addAddressSetting("block.#", small(AddressFullMessagePolicy.BLOCK))
                        .addAddressSetting("fail.#", small(AddressFullMessagePolicy.FAIL))
                        .addAcceptorConfiguration("all", "tcp://127.0.0.1:" + port))
                .setSecurityManager(new ActiveMQSecurityManager() {
                    @Override
                    public boolean validateUser(String user, String password) {
                        return "sesame".equals(password);
                    }

                    @Override
                    public boolean validateUserAndRole(String user, String password, Set<Role> roles, CheckType check) {
                        return validateUser(user, password);
                    }
                })
                .start();
        return port;
    });

    private final List<Message> taken = new ArrayList<>();
    public final JMSContext context =
            new ActiveMQConnectionFactory("tcp://127.0.0.1:" + PORT.get()).createContext("till", "sesame");
    private final JMSConsumer consumer = context.createConsumer(context.createQueue(name));

    public JmsQueue() throws IOException {
        relay = new Relay(PORT.get());
    }

    /** The server's own address, which bypasses the relay. */
    public static String serverAddress() {
        return "127.0.0.1:" + PORT.get();
    }

    @Override
    public String keys() {
        return "type: jms, url: 'tcp://%s', queue: %s, user: till, password: sesame".formatted(address(), name);
    }

    /** Artemis sends short text as UTF-16. */
    @Override
    public Pattern markedBytes() {
        return Pattern.compile(String.join("\\x00?", Integer.toString(MARKED).split("")));
    }

    @Override
    public boolean isExact() {
        return false;
    }

    @Override
    public Map<String, String> mistakes() {
        return Map.of(
                keys().replace("sesame", WRONG_SECRET),
                "Check user and password",
                keys() + ", contextFactory: no.Such",
                "no.Such is not a JNDI factory",
                keys().replace("tcp://" + address(), "odd://" + address() + "?password=" + WRONG_SECRET),
                "Check url");
    }

    private static AddressSettings small(AddressFullMessagePolicy whenFull) {
        return new AddressSettings().setMaxSizeBytes(100_000).setAddressFullMessagePolicy(whenFull);
    }

    public List<Message> messages() {
        for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receive(50)) {
            taken.add(next);
        }
        return taken;
    }

    @Override
    public List<String> values() throws JMSException {
        List<String> bodies = new ArrayList<>();
        for (Message message : messages()) {
            bodies.add(message.getBody(String.class));
        }
        return bodies;
    }

    @Override
    public void assertColoured() throws JMSException {
        assertThat(messages()).hasSize(1);
        Message message = taken.get(0);
        assertThat(message.getStringProperty("colour_of_it")).isEqualTo("blå");
        assertThat(Json.parse(message.getStringProperty("headrace_names"))
                        .get("colour_of_it")
                        .asText())
                .isEqualTo("colour.of-it");
        assertThat(message.getStringProperty("Q_H_OPERATION")).isEqualTo("INSERT");
        assertThat(message.getStringProperty("headrace_id")).contains("/f/t/1/1@");
        assertThat(message.getJMSDeliveryMode()).isEqualTo(jakarta.jms.DeliveryMode.PERSISTENT);
    }

    @Override
    public Map.Entry<String, String> poison() {
        return Map.entry("long", "x".repeat(200_001));
    }

    @Override
    public void close() throws IOException {
        context.close();
        super.close();
    }
}
