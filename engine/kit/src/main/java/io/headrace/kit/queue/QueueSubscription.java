package io.headrace.kit.queue;

import io.headrace.kit.remote.Remote;
import java.time.Duration;
import java.util.List;

/**
 * A connection to a broker that keeps each message until it is confirmed. {@link QueueSource} calls it from one thread,
 * and closes it after any failure, upon which the broker delivers what is unconfirmed again.
 *
 * @param <M> the client's own type for a message
 */
public interface QueueSubscription<M> {
    /** How long {@link #receive} should wait when there is nothing. */
    Duration WAIT = Duration.ofMillis(250);

    /** How long {@link #hold} should ask for. It is called again within a third of this. */
    Duration LEASE = Duration.ofSeconds(30);

    /** What has arrived, in order. */
    List<M> receive() throws Exception;

    /**
     * Asks the broker whether it has more to deliver, since an empty queue and a frozen broker are equally silent. It
     * returns only once the broker has answered, throws after {@link Remote#TIMEOUT} at the latest, and must not make
     * the broker deliver anything again. Called only while every message received is confirmed.
     *
     * @return false also if the broker has answered, but its protocol cannot say what is waiting
     */
    boolean hasMore() throws Exception;

    BrokerMessage open(M received);

    /** Called with messages that are on disk, in the order in which they were received. */
    void confirm(List<M> stored) throws Exception;

    /** Called while these wait for room in the journal, for a broker that would otherwise deliver them again after a time. */
    default void hold(List<M> waiting) throws Exception {}

    /** Whether the broker, even with its default settings, may discard a message that is given back too often. */
    default boolean limitsDeliveries() {
        return false;
    }

    void close() throws Exception;
}
