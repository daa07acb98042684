package io.headrace.conformance.rates;

import io.headrace.plugins.jms.JmsQueue;
import io.headrace.testkit.LocalServer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The {@code jms} target beside Artemis's client. Both send persistent messages with the same properties, 1,000 to a transaction. */
final class JmsTrial extends TargetTrial {
    private static final int BATCH = 1000;

    private final JmsQueue queue = new JmsQueue();
    private final List<List<String>> batches;
    private final Map<String, String> properties = new LinkedHashMap<>();

    JmsTrial(int count) throws IOException {
        super(count);
        batches = Orders.batches(count, BATCH).toList();
    }

    @Override
    String keys() {
        return queue.keys().replace(queue.address(), JmsQueue.serverAddress());
    }

    @Override
    void write(SyncedLog log) throws JMSException, IOException {
        try (JMSContext session = queue.context.createContext(JMSContext.SESSION_TRANSACTED)) {
            Queue destination = session.createQueue(queue.name);
            JMSProducer producer = session.createProducer();
            for (int i = 0; i < batches.size(); i++) {
                for (String order : batches.get(i)) {
                    TextMessage message = session.createTextMessage(order);
                    for (Map.Entry<String, String> property : properties.entrySet()) {
                        message.setStringProperty(property.getKey(), property.getValue());
                    }
                    producer.send(destination, message);
                }
                session.commit();
                log.commitPosition(i);
            }
        }
    }

    @Override
    List<String> takeFromHeadrace(LocalServer server) throws JMSException {
        Message sample = queue.messages().get(0);
        for (Enumeration<?> names = sample.getPropertyNames(); names.hasMoreElements(); ) {
            String name = names.nextElement().toString();
            if (!name.startsWith("JMS") && !name.startsWith("_")) { // The client and the broker add those.
                properties.put(name, sample.getStringProperty(name));
            }
        }
        return take();
    }

    @Override
    List<String> take() throws JMSException {
        List<String> bodies = new ArrayList<>();
        for (int tries = 0; bodies.size() < count && tries < 1000; tries++) { // The broker is still delivering.
            bodies = queue.values();
        }
        queue.messages().clear();
        return bodies;
    }
}
