package io.headrace.kit.queue;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.RetryLater;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * Stores a broker's messages and only then confirms them, so that each arrives at least once. While the journal has
 * no room it keeps its connection and what it has received, since brokers count each delivery against a message.
 *
 * @param <M> the client's own type for a message
 */
public final class QueueSource<M> implements PollingType.Source {

    /** Soon enough after room is made, and seldom enough that the refused commits cost nothing. */
    private static final Duration RETRY = Duration.ofMillis(250);

    private static final long HOLD_NANOS = QueueSubscription.LEASE.toNanos() / 3;

    /** Received, and not yet added to the inlet. */
    private final ArrayDeque<M> received = new ArrayDeque<>();

    /** In the inlet, and not yet on disk. */
    private final List<M> added = new ArrayList<>();

    private final Inlet inlet;
    private final MessageFeed feed;
    private final Remote broker;
    private final QueueSubscription<M> subscription;
    private final Silence silence;
    private long holdDueNanos;
    private String obstacle = "";

    public QueueSource(Inlet inlet, MessageOptions options, Remote broker, Callable<QueueSubscription<M>> connect)
            throws IOException {
        this.inlet = inlet;
        this.feed = new MessageFeed(inlet, options);
        this.broker = broker;
        this.subscription = broker.call(connect);
        this.silence = new Silence(broker, subscription::hasMore, System::nanoTime);
    }

    @Override
    public boolean poll() throws IOException {
        if (obstacle.isEmpty()) {
            received.addAll(broker.call(subscription::receive));
            holdDueNanos = System.nanoTime();
        }
        if (received.isEmpty() && added.isEmpty()) {
            return !silence.isEnd();
        }
        try {
            obstacle = storeReceived();
        } catch (HeadraceException refusal) {
            if (refusal.code() != ErrorCode.NO_SPACE && refusal.code() != ErrorCode.OVERLOADED) {
                throw refusal;
            }
            obstacle = refusal.getMessage();
        }
        if (!obstacle.isEmpty() && System.nanoTime() - holdDueNanos >= 0) {
            broker.run(() -> subscription.hold(
                    Stream.concat(added.stream(), received.stream()).toList()));
            holdDueNanos = System.nanoTime() + HOLD_NANOS;
        }
        silence.onMessage();
        return true;
    }

    @Override
    public String obstacle() {
        return obstacle.isEmpty() ? silence.obstacle() : obstacle;
    }

    @Override
    public Duration pause() {
        return obstacle.isEmpty() ? Duration.ZERO : RETRY;
    }

    @Override
    public void close() {
        Remote.close(subscription::close);
    }

    /** Returns why a message must wait, or no text. After a refused commit, the next call starts with that commit. */
    private String storeReceived() throws IOException {
        store();
        while (!received.isEmpty()) {
            BrokerMessage message = subscription.open(received.element());
            if (!feed.fits(message)) {
                store();
                RetryLater tooLarge = feed.tooLarge(message);
                if (!subscription.limitsDeliveries()) {
                    throw tooLarge;
                }
                return tooLarge.getMessage() + " This source holds it meanwhile, so stop the source to remove it.";
            }
            feed.add(message, null);
            added.add(received.remove());
            if (inlet.isFull()) {
                store();
            }
        }
        store();
        return "";
    }

    private void store() throws IOException {
        if (!added.isEmpty()) {
            inlet.commit("queue", Map.of());
            broker.run(() -> subscription.confirm(added));
            added.clear();
        }
    }
}
