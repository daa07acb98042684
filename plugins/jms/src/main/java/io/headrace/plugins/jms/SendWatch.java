package io.headrace.plugins.jms;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.kit.Threads;
import io.headrace.kit.remote.Remote;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Ends a send that a full destination holds up. JMS has no timeout for that, so it closes the connection. */
final class SendWatch {
    static final String FULL = "the destination is full. Start its consumers or raise its size limit."
            + " If it is empty, it is too small for one transaction: lower batchSize.";

    private static final int PATIENCE_SECONDS = 5;

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(task -> Threads.daemon("jms-watch", task));
    private final Connection connection;
    private volatile @Nullable Message sending;
    private volatile boolean hasGivenUp;
    private @Nullable Message seen;

    @SuppressWarnings("FutureReturnValueIgnored") // Closing the timer ends it.
    SendWatch(Connection connection) {
        this.connection = connection;
        timer.scheduleWithFixedDelay(this::look, PATIENCE_SECONDS, PATIENCE_SECONDS, SECONDS);
    }

    void send(MessageProducer producer, Message message) throws JMSException, Remote.Trouble {
        sending = message;
        try {
            producer.send(message);
        } catch (JMSException | RuntimeException e) {
            if (!hasGivenUp) {
                throw e;
            }
        } finally {
            sending = null;
        }
        if (hasGivenUp) {
            throw new Remote.Trouble("it has stopped taking messages. Unless it is down, " + FULL);
        }
    }

    void close() {
        timer.shutdown();
    }

    @SuppressWarnings("ReferenceEquality")
    private void look() {
        Message now = sending;
        if (now != null && now == seen) {
            hasGivenUp = true;
            Remote.close(connection);
        }
        seen = now;
    }
}
