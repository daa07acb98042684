package io.headrace.plugins.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.gax.rpc.InvalidArgumentException;
import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import com.google.protobuf.ByteString;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.queue.Outlet;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Publishes with one request under way for each ordering key, which keeps each key's order. The limits are Pub/Sub's. */
final class TopicOutlet implements Outlet {
    private static final int MAX_MESSAGES = 1000;

    /** 10 MB, less room for the request's own fields. */
    private static final int MAX_REQUEST_BYTES = 9_980_000;

    private static final int MAX_ATTRIBUTES = 100;
    private static final int MAX_NAME_BYTES = 256;
    private static final int MAX_VALUE_BYTES = 1024;

    private record PendingMessage(PubsubMessage message, long position, String part) {}

    private final Map<String, List<PendingMessage>> byKey = new LinkedHashMap<>();
    private final String topic;
    private final @Nullable Evaluator keys;
    private final PublisherStub stub;

    TopicOutlet(PubSubTargetType.Config config) throws IOException {
        PublisherStubSettings.Builder settings = PublisherStubSettings.newBuilder();
        config.access().configure(settings);
        settings.publishSettings().setSimpleTimeoutNoRetriesDuration(Remote.TIMEOUT);
        settings.publishSettings()
                .setBatchingSettings(settings.publishSettings().getBatchingSettings().toBuilder()
                        .setIsEnabled(false)
                        .build());
        this.topic = config.path();
        this.keys = config.orderingKey() == null ? null : config.orderingKey().compile();
        this.stub = settings.build().createStub();
    }

    @Override
    public void add(FlowRecord record, String body, Map<String, String> given) {
        Map<String, String> attributes = withoutReservedNames(given);
        String key = keys == null ? "" : keys.evaluate(record).string();
        require(
                attributes.size() <= MAX_ATTRIBUTES,
                "It has over " + MAX_ATTRIBUTES
                        + " attributes and change headers. Remove some, or set attributes: false.");
        attributes.forEach((name, text) -> {
            if (bytes(name) > MAX_NAME_BYTES || bytes(text) > MAX_VALUE_BYTES) {
                throw fault("The attribute " + Names.quote(name) + " has a name over " + MAX_NAME_BYTES
                        + " bytes, or a value over " + MAX_VALUE_BYTES
                        + ". Remove it in an expression stage, or set attributes: false.");
            }
        });
        require(
                bytes(key) <= MAX_VALUE_BYTES,
                "Its ordering key is over " + MAX_VALUE_BYTES + " bytes. Use a shorter one.");
        PubsubMessage message = PubsubMessage.newBuilder()
                .setData(ByteString.copyFromUtf8(body))
                .putAllAttributes(attributes)
                .setOrderingKey(key)
                .build();
        require(message.getSerializedSize() <= MAX_REQUEST_BYTES, "It is over 10 MB. Split it.");
        byKey.computeIfAbsent(key, unused -> new ArrayList<>())
                .add(new PendingMessage(message, record.position(), record.part()));
    }

    /** A request that is refused, as by the topic's schema, goes again in halves until the messages at fault stand alone. */
    @Override
    public List<Target.Refusal> send() throws InterruptedException, ExecutionException {
        List<Target.Refusal> refusals = new ArrayList<>();
        List<Deque<List<PendingMessage>>> lines = new ArrayList<>(
                byKey.values().stream().map(TopicOutlet::inRequests).toList());
        byKey.clear();
        while (!lines.isEmpty()) {
            List<? extends Future<?>> answers =
                    lines.stream().map(line -> publish(line.getFirst())).toList();
            for (int i = 0; i < lines.size(); i++) {
                List<PendingMessage> sent = lines.get(i).removeFirst();
                try {
                    answers.get(i).get();
                } catch (ExecutionException e) {
                    if (!(e.getCause() instanceof InvalidArgumentException refusal)) {
                        throw e;
                    }
                    if (sent.size() == 1) {
                        refusals.add(new Target.Refusal(
                                sent.get(0).position(),
                                sent.get(0).part(),
                                fault(refusal.getMessage() + " Correct the record.")));
                    } else {
                        lines.get(i).addFirst(sent.subList(sent.size() / 2, sent.size()));
                        lines.get(i).addFirst(sent.subList(0, sent.size() / 2));
                    }
                }
            }
            lines.removeIf(Deque::isEmpty);
        }
        refusals.sort(Comparator.comparingLong(Target.Refusal::position));
        return refusals;
    }

    @Override
    public void close() {
        stub.shutdownNow();
    }

    private Future<?> publish(List<PendingMessage> entries) {
        return stub.publishCallable()
                .futureCall(PublishRequest.newBuilder()
                        .setTopic(topic)
                        .addAllMessages(
                                entries.stream().map(PendingMessage::message).toList())
                        .build());
    }

    /** Pub/Sub keeps names that start with goog for itself, and sets some on what it delivers. */
    private static Map<String, String> withoutReservedNames(Map<String, String> given) {
        Map<String, String> attributes = new LinkedHashMap<>();
        given.forEach((name, text) -> {
            String free = name;
            if (name.regionMatches(true, 0, "goog", 0, 4)) {
                do {
                    free = "h_" + free;
                } while (given.containsKey(free));
            }
            attributes.put(free, text);
        });
        return attributes;
    }

    private static Deque<List<PendingMessage>> inRequests(List<PendingMessage> entries) {
        Deque<List<PendingMessage>> requests = new ArrayDeque<>();
        long bytes = 0;
        for (PendingMessage entry : entries) {
            bytes += entry.message().getSerializedSize();
            if (requests.isEmpty() || requests.getLast().size() == MAX_MESSAGES || bytes > MAX_REQUEST_BYTES) {
                requests.add(new ArrayList<>());
                bytes = entry.message().getSerializedSize();
            }
            requests.getLast().add(entry);
        }
        return requests;
    }

    private static int bytes(String text) {
        return text.getBytes(UTF_8).length;
    }

    private static void require(boolean holds, String causeAndFix) {
        if (!holds) {
            throw fault(causeAndFix);
        }
    }

    private static RecordFault fault(String causeAndFix) {
        return new RecordFault("PUBSUB_MESSAGE_INVALID", "Pub/Sub does not take this message. " + causeAndFix);
    }
}
