package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.MessageProperties;
import io.headrace.plugins.rabbitmq.BrokerQueue;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The {@code rabbitmq} source beside RabbitMQ's client, with persistent messages in a durable queue. */
final class RabbitTrial extends SourceTrial {
    /** The source's default. */
    private static final int PREFETCH = 500;

    private BrokerQueue queue;

    RabbitTrial(int count) {
        super(count);
    }

    @Override
    void fill() throws Exception {
        queue = new BrokerQueue();
        for (String order : Orders.first(count)) {
            queue.channel.basicPublish(
                    "", queue.name, MessageProperties.MINIMAL_PERSISTENT_BASIC, order.getBytes(UTF_8));
        }
        queue.channel.waitForConfirmsOrDie();
    }

    @Override
    String keys() {
        return queue.keys().replace(queue.address(), "127.0.0.1:" + BrokerQueue.BROKER.get().port);
    }

    @Override
    void read(SyncedLog log) throws Exception {
        BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
        Channel channel = queue.channel.getConnection().createChannel();
        channel.basicQos(PREFETCH);
        channel.basicConsume(queue.name, false, (tag, delivery) -> inbox.add(delivery), tag -> {});
        for (int taken = 0; taken < count; ) {
            List<Delivery> messages = takeAll(inbox);
            for (Delivery message : messages) {
                log.add(message.getBody());
            }
            log.sync();
            channel.basicAck(messages.get(messages.size() - 1).getEnvelope().getDeliveryTag(), true);
            taken += messages.size();
        }
    }
}
