package io.headrace.plugins.pubsub;

import com.google.api.gax.rpc.DeadlineExceededException;
import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import com.google.cloud.pubsub.v1.stub.SubscriberStubSettings;
import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.ModifyAckDeadlineRequest;
import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.PullResponse;
import com.google.pubsub.v1.ReceivedMessage;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.queue.QueueSubscription;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Pulls a batch at a time, so that it never holds more than it is about to store. */
final class Puller implements QueueSubscription<ReceivedMessage> {
    /** Pub/Sub's own limit. So many ids also stay within the 512 KB of an acknowledgement. */
    private static final int MAX_MESSAGES = 1000;

    private final PubSubSourceType.Config config;
    private final SubscriberStub stub;
    private @Nullable Future<PullResponse> pending;
    private boolean hasAnswered;

    /** What {@link #hasMore} was given, for the next {@link #receive}. */
    private List<ReceivedMessage> pulled = List.of();

    Puller(PubSubSourceType.Config config) throws IOException {
        SubscriberStubSettings.Builder settings = SubscriberStubSettings.newBuilder();
        config.access().configure(settings);
        settings.pullSettings().setSimpleTimeoutNoRetriesDuration(Remote.TIMEOUT);
        settings.acknowledgeSettings().setSimpleTimeoutNoRetriesDuration(Remote.TIMEOUT);
        settings.modifyAckDeadlineSettings().setSimpleTimeoutNoRetriesDuration(Remote.TIMEOUT);
        this.config = config;
        this.stub = settings.build().createStub();
    }

    /** The first pull does not wait for messages, so that a source counts as running only once it has been answered. */
    @Override
    public List<ReceivedMessage> receive() throws InterruptedException, ExecutionException {
        if (!hasAnswered || !pulled.isEmpty()) {
            List<ReceivedMessage> taken = pulled.isEmpty() ? pullAtOnce() : pulled;
            pulled = List.of();
            return taken;
        }
        Future<PullResponse> pull = pending != null
                ? pending
                : stub.pullCallable().futureCall(request().build());
        pending = null;
        try {
            return pull.get(WAIT.toMillis(), TimeUnit.MILLISECONDS).getReceivedMessagesList();
        } catch (TimeoutException notYet) {
            pending = pull;
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof DeadlineExceededException)) {
                throw e;
            }
            hasAnswered = false; // An empty subscription and a dead connection look alike.
        }
        return List.of();
    }

    /** A pull that waits may stay unanswered for long, so this makes one that does not wait. */
    @Override
    public boolean hasMore() {
        pulled = pullAtOnce();
        return !pulled.isEmpty();
    }

    @Override
    public BrokerMessage open(ReceivedMessage received) {
        PubsubMessage message = received.getMessage();
        return new BrokerMessage(
                        message.getData().toByteArray(),
                        BrokerMessage.attributes(
                                "pubsub.messageId", message.getMessageId(),
                                "pubsub.publishTime",
                                        Instant.ofEpochSecond(
                                                        message.getPublishTime().getSeconds(),
                                                        message.getPublishTime().getNanos())
                                                .toEpochMilli(),
                                "pubsub.orderingKey",
                                        message.getOrderingKey().isEmpty() ? null : message.getOrderingKey()),
                        "Subscription " + config.subscription() + ", message " + message.getMessageId())
                .withHeaders(message.getAttributesMap(), config.trustHeaders());
    }

    @Override
    public void confirm(List<ReceivedMessage> stored) {
        stub.acknowledgeCallable()
                .call(AcknowledgeRequest.newBuilder()
                        .setSubscription(config.path())
                        .addAllAckIds(
                                stored.stream().map(ReceivedMessage::getAckId).toList())
                        .build());
    }

    @Override
    public void hold(List<ReceivedMessage> waiting) {
        stub.modifyAckDeadlineCallable()
                .call(ModifyAckDeadlineRequest.newBuilder()
                        .setSubscription(config.path())
                        .addAllAckIds(
                                waiting.stream().map(ReceivedMessage::getAckId).toList())
                        .setAckDeadlineSeconds((int) LEASE.toSeconds())
                        .build());
    }

    @Override
    public void close() {
        Optional.ofNullable(pending).ifPresent(pull -> pull.cancel(true));
        stub.shutdownNow();
    }

    @SuppressWarnings("deprecation")
    private List<ReceivedMessage> pullAtOnce() {
        PullResponse answer =
                stub.pullCallable().call(request().setReturnImmediately(true).build());
        hasAnswered = true;
        return answer.getReceivedMessagesList();
    }

    private PullRequest.Builder request() {
        return PullRequest.newBuilder().setSubscription(config.path()).setMaxMessages(MAX_MESSAGES);
    }
}
