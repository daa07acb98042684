package io.headrace.plugins.salesforce;

import com.google.protobuf.ByteString;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.headrace.kit.queue.FirstStart;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** One {@code Subscribe} call. gRPC's threads queue what arrives, and the source's thread takes it. */
final class Subscription implements AutoCloseable {
    /** The most events that Salesforce lets a client have on order. It also bounds the events in memory. */
    static final int WINDOW = 100;

    private static final int REQUEST_TOPIC = 1;
    private static final int REQUEST_PRESET = 2;
    private static final int REQUEST_REPLAY_ID = 3;
    private static final int REQUEST_COUNT = 4;
    private static final int RESPONSE_EVENTS = 1;
    private static final int RESPONSE_LATEST_REPLAY_ID = 2;
    private static final int CONSUMED_EVENT = 1;
    private static final int CONSUMED_REPLAY_ID = 2;
    private static final int EVENT_SCHEMA_ID = 2;
    private static final int EVENT_PAYLOAD = 3;
    private static final int PRESET_LATEST = 0;
    private static final int PRESET_EARLIEST = 1;
    private static final int PRESET_CUSTOM = 2;

    /** An event, or with an empty {@code schemaId} a keepalive, which only moves the replay id. */
    record Delivery(ByteString replayId, String schemaId, ByteString payload) {}

    private final BlockingQueue<Supplier<Message>> arrived = new LinkedBlockingQueue<>();
    private final ClientCall<Message, Message> call;
    private final String topic;
    private int eventsTaken;

    /** Starts after {@code replayId}, or at {@code start} if that is empty. */
    Subscription(ClientCall<Message, Message> call, String topic, ByteString replayId, FirstStart start) {
        this.call = call;
        this.topic = topic;
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(Message response) {
                        arrived.add(() -> response);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        arrived.add(() -> {
                            throw status.asRuntimeException(trailers);
                        });
                    }
                },
                new Metadata());
        call.request(1);
        Message first = order(WINDOW);
        call.sendMessage(
                replayId.isEmpty()
                        ? first.with(REQUEST_PRESET, start == FirstStart.LATEST ? PRESET_LATEST : PRESET_EARLIEST)
                        : first.with(REQUEST_PRESET, PRESET_CUSTOM).with(REQUEST_REPLAY_ID, replayId));
    }

    /**
     * Orders as many events as the last call gave, and waits for the next response.
     *
     * @return nothing if no response came in time
     * @throws StatusRuntimeException once the call has ended
     */
    List<Delivery> take(Duration patience) throws IOException {
        if (eventsTaken > 0) {
            call.sendMessage(order(eventsTaken));
            eventsTaken = 0;
        }
        Supplier<Message> next;
        try {
            next = arrived.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the source was interrupted while it waited for events.");
        }
        if (next == null) {
            return List.of();
        }
        Message response = next.get();
        call.request(1);
        List<Delivery> deliveries = new ArrayList<>();
        for (Message consumed : response.messages(RESPONSE_EVENTS)) {
            Message event = consumed.message(CONSUMED_EVENT);
            deliveries.add(new Delivery(
                    consumed.bytes(CONSUMED_REPLAY_ID), event.text(EVENT_SCHEMA_ID), event.bytes(EVENT_PAYLOAD)));
        }
        eventsTaken = deliveries.size();
        return deliveries.isEmpty()
                ? List.of(new Delivery(response.bytes(RESPONSE_LATEST_REPLAY_ID), "", ByteString.EMPTY))
                : deliveries;
    }

    @Override
    public void close() {
        call.cancel("The source has stopped.", null);
    }

    private Message order(int events) {
        return Message.EMPTY.with(REQUEST_TOPIC, topic).with(REQUEST_COUNT, events);
    }
}
