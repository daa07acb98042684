package io.headrace.conformance.rates;

import com.google.protobuf.ByteString;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import io.headrace.plugins.pubsub.PubSub;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The {@code pubsub} target beside Google's client. Both publish messages with the same attributes, 1,000 to a request. */
final class PubSubTargetTrial extends TargetTrial {
    private static final int BATCH = 1000;

    private final List<List<String>> batches;
    private PubSub.Published topic = new PubSub.Published();
    private Map<String, String> attributes = Map.of();

    PubSubTargetTrial(int count) throws IOException {
        super(count);
        batches = Orders.batches(count, BATCH).toList();
    }

    @Override
    String keys() {
        return topic.keys().replace(topic.address(), PubSub.serverAddress());
    }

    @Override
    void write(SyncedLog log) throws IOException {
        for (int i = 0; i < batches.size(); i++) {
            PublishRequest.Builder request = PublishRequest.newBuilder().setTopic("projects/p/topics/" + topic.name);
            for (String order : batches.get(i)) {
                request.addMessages(PubsubMessage.newBuilder()
                        .setData(ByteString.copyFromUtf8(order))
                        .putAllAttributes(attributes));
            }
            PubSub.publisher().publishCallable().call(request.build());
            log.commitPosition(i);
        }
    }

    @Override
    List<String> takeFromHeadrace(LocalServer server) throws IOException {
        attributes = topic.messages().get(0).getAttributesMap();
        return take();
    }

    @Override
    List<String> take() throws IOException {
        List<String> values = topic.values();
        topic.close();
        topic = new PubSub.Published();
        return values;
    }
}
