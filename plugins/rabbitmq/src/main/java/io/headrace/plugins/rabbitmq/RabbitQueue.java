package io.headrace.plugins.rabbitmq;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.ShutdownSignalException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.Trees;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.queue.Inbox;
import io.headrace.kit.queue.QueueSubscription;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A consumer of one queue. */
final class RabbitQueue implements QueueSubscription<Delivery> {
    private final Inbox<Delivery> inbox = new Inbox<>();
    private final RabbitType.Config config;
    private final String place;
    private final Connection connection;
    private final Channel channel;

    RabbitQueue(RabbitType.Config config, String id) throws IOException, TimeoutException {
        this.config = config;
        this.place = "A message in queue " + Names.quote(config.queue());
        this.connection = factory(config).newConnection("headrace " + id);
        try {
            bind();
            channel = connection.createChannel();
            channel.basicQos(config.prefetch());
            channel.basicConsume(
                    config.queue(),
                    false,
                    (tag, delivery) -> inbox.put(delivery),
                    tag -> inbox.fail(new Remote.Trouble(
                            "it ended the subscription, as when the queue is deleted. Check the queue.")),
                    (tag, signal) -> inbox.fail(signal));
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    static @Nullable String explain(Throwable failure) {
        if (failure instanceof AuthenticationFailureException) {
            return "it refused the login. Check user and password.";
        }
        Object reason = failure instanceof ShutdownSignalException signal ? signal.getReason() : null;
        return reason instanceof AMQP.Channel.Close close
                ? close.getReplyText() + ". Check queue and exchange, and the user's rights to them."
                : reason instanceof AMQP.Connection.Close close
                        ? close.getReplyText() + ". Check the broker, and the virtual host in url."
                        : null;
    }

    @Override
    public List<Delivery> receive() throws Exception {
        return inbox.take();
    }

    /**
     * What is ready counts only for a queue's sole consumer. Among several it may be another's, as with a single active
     * consumer, and a stream counts what it retains and no consumers.
     */
    @Override
    public boolean hasMore() throws IOException {
        AMQP.Queue.DeclareOk queue = channel.queueDeclarePassive(config.queue());
        return queue.getMessageCount() > 0 && queue.getConsumerCount() == 1;
    }

    @Override
    public BrokerMessage open(Delivery delivery) {
        Envelope envelope = delivery.getEnvelope();
        AMQP.BasicProperties its = delivery.getProperties();
        Map<String, String> headers = new LinkedHashMap<>();
        requireNonNullElse(its.getHeaders(), Map.<String, Object>of()).forEach((name, value) -> {
            Object plain = plain(value);
            headers.put(
                    name, plain instanceof Map || plain instanceof List ? Documents.write(plain) : Trees.text(plain));
        });
        return new BrokerMessage(
                        delivery.getBody(),
                        BrokerMessage.attributes(
                                "deliveryTag",
                                envelope.getDeliveryTag(),
                                "exchange",
                                envelope.getExchange(),
                                "routingKey",
                                envelope.getRoutingKey(),
                                "redelivered",
                                envelope.isRedeliver(),
                                "contentType",
                                its.getContentType(),
                                "contentEncoding",
                                its.getContentEncoding(),
                                "deliveryMode",
                                its.getDeliveryMode(),
                                "priority",
                                its.getPriority(),
                                "correlationId",
                                its.getCorrelationId(),
                                "replyTo",
                                its.getReplyTo(),
                                "expiration",
                                its.getExpiration(),
                                "messageId",
                                its.getMessageId(),
                                "timestamp",
                                its.getTimestamp() == null ? null : plain(its.getTimestamp()),
                                "messageType",
                                its.getType(),
                                "userId",
                                its.getUserId(),
                                "appId",
                                its.getAppId()),
                        place)
                .withHeaders(headers, config.trustHeaders());
    }

    @Override
    public void confirm(List<Delivery> stored) throws IOException {
        channel.basicAck(stored.get(stored.size() - 1).getEnvelope().getDeliveryTag(), true);
    }

    /** Since RabbitMQ 4, a quorum queue discards a message after 20 deliveries. */
    @Override
    public boolean limitsDeliveries() {
        return true;
    }

    @Override
    public void close() {
        connection.abort(1000);
    }

    /** A queue that is there keeps its kind and arguments, which declaring it again would have to repeat. */
    private void bind() throws IOException {
        if (config.exchange() == null) {
            return;
        }
        Channel setUp = connection.createChannel();

        try {
            setUp.queueDeclarePassive(config.queue());
        } catch (IOException missing) {
            setUp = connection.createChannel();
            setUp.exchangeDeclarePassive(config.exchange()); // So that a mistyped name leaves no queue behind.
            setUp.queueDeclare(config.queue(), true, false, false, Map.of());
        }
        for (String key : config.routingKeys().isEmpty() ? List.of("#") : config.routingKeys()) {
            setUp.queueBind(config.queue(), config.exchange(), key);
        }
        setUp.abort();
    }

    /** A header's value as maps, lists, numbers and text. */
    private static Object plain(@Nullable Object value) {
        if (value instanceof Map<?, ?> table) {
            Map<Object, Object> members = new TreeMap<>();
            table.forEach((name, member) -> members.put(name, plain(member)));
            return members;
        }
        return value == null
                ? ""
                : value instanceof List<?> list
                        ? list.stream().map(RabbitQueue::plain).toList()
                        : value instanceof Date time
                                ? (Object) time.toInstant().toEpochMilli()
                                : value instanceof Number || value instanceof Boolean ? value : Trees.text(value);
    }

    private static ConnectionFactory factory(RabbitType.Config config) {
        ConnectionFactory factory = new ConnectionFactory();
        String path = config.url().uri().getPath();
        factory.setHost(config.url().host());
        factory.setPort(config.url().portOr(ConnectionFactory.USE_DEFAULT_PORT));
        factory.setVirtualHost(path.length() <= 1 ? "/" : path.substring(1));
        factory.setUsername(config.user());
        factory.setPassword(config.password().reveal());
        factory.setAutomaticRecoveryEnabled(false);
        factory.setConnectionTimeout((int) Remote.TIMEOUT.toMillis());
        factory.setChannelRpcTimeout((int) Remote.TIMEOUT.toMillis());
        // Our own limit names the message and the fix.
        factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
        if (config.url().is("amqps")) {
            factory.useSslProtocol(Authorities.read(config.ca()).context());
            factory.enableHostnameVerification();
        }
        return factory;
    }

    /** With an exchange, the source declares its queue, so only the exchange must exist. */
    static String probe(RabbitType.Config config) throws IOException, TimeoutException {
        try (Connection connection = factory(config).newConnection("headrace check")) {
            if (config.exchange() != null) {
                connection.createChannel().exchangeDeclarePassive(config.exchange());
                return "logged in, and found the exchange";
            }
            return "logged in, and the queue has "
                    + connection
                            .createChannel()
                            .queueDeclarePassive(config.queue())
                            .getMessageCount() + " messages";
        }
    }
}
