package io.headrace.conformance.rates;

import com.google.protobuf.ByteString;
import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.ReceivedMessage;
import io.headrace.plugins.pubsub.PubSub;
import java.io.IOException;

/** The {@code pubsub} source beside Google's client, which pulls 1,000 messages, syncs them and acknowledges them. */
final class PubSubSourceTrial extends SourceTrial {
    private static final int BATCH = 1000;

    private PubSub.Pulled subscription;

    PubSubSourceTrial(int count) {
        super(count);
    }

    @Override
    void fill() throws IOException {
        subscription = new PubSub.Pulled();
        Orders.batches(count, BATCH)
                .forEach(batch -> PubSub.publisher()
                        .publishCallable()
                        .call(PublishRequest.newBuilder()
                                .setTopic("projects/p/topics/" + subscription.name)
                                .addAllMessages(batch.stream()
                                        .map(order -> PubsubMessage.newBuilder()
                                                .setData(ByteString.copyFromUtf8(order))
                                                .build())
                                        .toList())
                                .build()));
    }

    @Override
    String keys() {
        return subscription.keys().replace(subscription.address(), PubSub.serverAddress());
    }

    /** The last messages are not acknowledged, since Headrace's time also ends at its last sync. */
    @Override
    void read(SyncedLog log) throws IOException {
        String path = "projects/p/subscriptions/" + subscription.name;
        for (int taken = 0; taken < count; ) {
            AcknowledgeRequest.Builder stored = AcknowledgeRequest.newBuilder().setSubscription(path);
            for (ReceivedMessage received : PubSub.subscriber()
                    .pullCallable()
                    .call(PullRequest.newBuilder()
                            .setSubscription(path)
                            .setMaxMessages(BATCH)
                            .build())
                    .getReceivedMessagesList()) {
                log.add(received.getMessage().getData().toByteArray());
                stored.addAckIds(received.getAckId());
                taken++;
            }
            log.sync();
            if (taken < count) {
                PubSub.subscriber().acknowledgeCallable().call(stored.build());
            }
        }
    }
}
