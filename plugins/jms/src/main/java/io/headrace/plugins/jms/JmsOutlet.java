package io.headrace.plugins.jms;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.queue.Outlet;
import io.headrace.kit.remote.Remote;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** Sends persistent text messages in transactions. */
final class JmsOutlet implements Outlet {
    /** Artemis stores a message's properties as UTF-16 in one journal record, of at most 490 KiB by default. */
    private static final int MAX_PROPERTY_CHARS = 200_000;

    private static final int MAX_PRODUCERS = 1000;
    private static final Pattern DESTINATION = Pattern.compile("[^\\p{Cntrl}]{1,255}");

    /** Artemis reports a full destination in a plain JMSException. */
    private static final Pattern ARTEMIS_FULL = Pattern.compile("AMQ\\d+: Address .* is full");

    private final Map<String, MessageProducer> producers = new LinkedHashMap<>();
    private final PropertyNames propertyNames = new PropertyNames();
    private final JmsType.Config config;
    private final Expression destination;
    private final Evaluator names;
    private final Connection connection;
    private final Session session;
    private final SendWatch watch;

    JmsOutlet(JmsType.Config config) throws JMSException, NamingException, IOException {
        this.config = config;
        this.destination = requireNonNull(config.queue() == null ? config.topic() : config.queue());
        this.names = destination.compile();
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try {
            ClassLoader loader = Provider.loaderOf(config.jars());
            Thread.currentThread().setContextClassLoader(loader);
            connection = Provider.lookUp(config, loader)
                    .createConnection(
                            config.user(),
                            config.password() == null ? null : config.password().reveal());
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
        try {
            session = connection.createSession(true, Session.SESSION_TRANSACTED);
        } catch (JMSException | RuntimeException e) {
            Remote.close(connection);
            throw e;
        }
        watch = new SendWatch(connection);
    }

    static @Nullable String explain(Throwable failure) {
        if (failure instanceof ResourceAllocationException
                || ARTEMIS_FULL.matcher(String.valueOf(failure.getMessage())).find()) {
            return SendWatch.FULL;
        }
        return failure instanceof JMSSecurityException
                ? "it refused the login, or this destination. Check user and password, and the user's rights."
                : failure instanceof InvalidDestinationException
                        ? failure.getMessage() + ". Create it, or name another."
                        : failure instanceof NameNotFoundException
                                ? "it has no such connection factory. Check connectionFactory."
                                : null;
    }

    @Override
    public void add(FlowRecord record, String body, Map<String, String> attributes) throws JMSException, IOException {
        Map<String, String> properties = propertyNames.of(attributes);
        if (properties.entrySet().stream()
                        .mapToInt(
                                each -> each.getKey().length() + each.getValue().length())
                        .sum()
                > MAX_PROPERTY_CHARS) {
            throw new RecordFault(
                    "JMS_PROPERTIES_TOO_LARGE",
                    "Its attributes have over " + MAX_PROPERTY_CHARS
                            + " characters. Remove some in an expression stage, or set attributes: false.");
        }
        MessageProducer producer = producerFor(names.evaluate(record).string());
        TextMessage message = session.createTextMessage(body);
        for (Map.Entry<String, String> property : properties.entrySet()) {
            message.setStringProperty(property.getKey(), property.getValue());
        }
        watch.send(producer, message);
    }

    @Override
    public List<Target.Refusal> send() throws JMSException {
        session.commit();
        return List.of();
    }

    @Override
    public void close() throws JMSException {
        watch.close();
        connection.close();
    }

    private MessageProducer producerFor(String name) throws JMSException {
        MessageProducer producer = producers.get(name);
        if (producer != null) {
            return producer;
        }
        if (!DESTINATION.matcher(name).matches()) {
            throw new RecordFault(
                    "JMS_DESTINATION_INVALID",
                    Names.quote(name) + " is not a destination. Correct the record or the expression.");
        }
        if (producers.size() == MAX_PRODUCERS) {
            requireNonNull(producers.remove(producers.keySet().iterator().next()))
                    .close();
        }
        try {
            producer = session.createProducer(
                    config.queue() == null ? session.createTopic(name) : session.createQueue(name));
        } catch (InvalidDestinationException e) {
            if (!destination.needsRecord()) {
                throw e;
            }
            throw new RecordFault(
                    "JMS_DESTINATION_INVALID",
                    "The broker has no " + Names.quote(name) + ". Create it, or correct the record.");
        }
        producer.setDeliveryMode(DeliveryMode.PERSISTENT);
        producers.put(name, producer);
        return producer;
    }
}
