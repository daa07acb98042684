package io.headrace.plugins.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.GrpcTransportChannel;
import com.google.api.gax.rpc.FixedTransportChannelProvider;
import com.google.api.gax.rpc.TransportChannelProvider;
import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import com.google.cloud.pubsub.v1.stub.SubscriberStubSettings;
import com.google.protobuf.ByteString;
import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.ReceivedMessage;
import com.google.pubsub.v1.Subscription;
import com.google.pubsub.v1.Topic;
import io.grpc.ManagedChannelBuilder;
import io.headrace.rig.Daemon;
import io.headrace.rig.Project;
import io.headrace.testkit.Destination;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Topics and subscriptions on Google's emulator, which checks no credentials. */
public final class PubSub {
    private static final Path JARS = Path.of(
            System.getenv()
                    .getOrDefault("HEADRACE_PUBSUB_EMULATOR", "/usr/lib/google-cloud-sdk/platform/pubsub-emulator"),
            "lib");

    private record Emulator(int port, PublisherStub publisher, SubscriberStub subscriber) {}

    private static final Supplier<Emulator> EMULATOR = Daemon.once(() -> {
        assumeTrue(
                isInstalled(),
                "This test needs " + JARS
                        + ". Install the Cloud SDK's pubsub-emulator, or name its folder in HEADRACE_PUBSUB_EMULATOR.");
        Daemon server = new Daemon();
        server.startJava("-jar", Project.list(JARS).get(0).toString(), "--host=127.0.0.1", "--port=" + server.port);
        TransportChannelProvider channel = FixedTransportChannelProvider.create(
                GrpcTransportChannel.create(ManagedChannelBuilder.forAddress("127.0.0.1", server.port)
                        .usePlaintext()
                        .maxInboundMessageSize(64 << 20)
                        .build()));
        return new Emulator(
                server.port,
                PublisherStubSettings.newBuilder()
                        .setTransportChannelProvider(channel)
                        .setCredentialsProvider(NoCredentialsProvider.create())
                        .build()
                        .createStub(),
                SubscriberStubSettings.newBuilder()
                        .setTransportChannelProvider(channel)
                        .setCredentialsProvider(NoCredentialsProvider.create())
                        .build()
                        .createStub());
    });

    private PubSub() {}

    /** Only Google hands it out, so even CI may lack it. */
    public static boolean isInstalled() {
        return Files.isDirectory(JARS);
    }

    /** The server's own address, which bypasses the relay. */
    public static String serverAddress() {
        return "127.0.0.1:" + EMULATOR.get().port();
    }

    public static PublisherStub publisher() {
        return EMULATOR.get().publisher();
    }

    public static SubscriberStub subscriber() {
        return EMULATOR.get().subscriber();
    }

    private static Relay create(String name) throws IOException {
        EMULATOR.get()
                .publisher()
                .createTopicCallable()
                .call(Topic.newBuilder().setName("projects/p/topics/" + name).build());
        EMULATOR.get()
                .subscriber()
                .createSubscriptionCallable()
                .call(Subscription.newBuilder()
                        .setName("projects/p/subscriptions/" + name)
                        .setTopic("projects/p/topics/" + name)
                        .build());
        return new Relay(EMULATOR.get().port());
    }

    /** A subscription that a source pulls from. */
    public static final class Pulled extends Origin {
        public Pulled() throws IOException {
            relay = create(name);
        }

        @Override
        public String keys() {
            return "type: pubsub, project: p, subscription: %s, emulator: '%s'".formatted(name, address());
        }

        @Override
        public boolean isQueue() {
            return true;
        }

        @Override
        public boolean isExact() {
            return false;
        }

        @Override
        public boolean isOrdered() {
            return false;
        }

        /** A stopped server's last pull may take the record, so a pull that waits (its field 3 follows the name) counts too. */
        @Override
        public Pattern markedBytes() {
            return Pattern.compile(MARKED + "|" + name + "\\x18");
        }

        /** What was handed to a stopped server's last pull comes again only after the acknowledgement deadline. */
        @Override
        public boolean hasEnd() {
            return false;
        }

        @Override
        public Map<String, String> mistakes() {
            return Map.of(keys().replace(name, "lost"), "subscriptions/lost at " + address() + ": it does not exist");
        }

        @Override
        public void send(List<String> bodies) {
            EMULATOR.get()
                    .publisher()
                    .publishCallable()
                    .call(PublishRequest.newBuilder()
                            .setTopic("projects/p/topics/" + name)
                            .addAllMessages(bodies.stream()
                                    .map(body -> PubsubMessage.newBuilder()
                                            .setData(ByteString.copyFromUtf8(body))
                                            .putAllAttributes(headers())
                                            .build())
                                    .toList())
                            .build());
        }

        @Override
        public Map<String, String> attributes() {
            return Map.of("colour", "blå", "pubsub.messageId", ".+", "pubsub.publishTime", "\\d{13}");
        }
    }

    /** A topic that a target publishes to. */
    public static final class Published extends Destination {
        private final List<PubsubMessage> taken = new ArrayList<>();

        public Published() throws IOException {
            relay = create(name);
        }

        @Override
        public String keys() {
            return "type: pubsub, project: p, topic: %s, emulator: '%s'".formatted(name, address());
        }

        @Override
        public boolean isExact() {
            return false;
        }

        @Override
        public Map<String, String> mistakes() {
            return Map.of(keys().replace(name, "lost"), "topics/lost at " + address() + ": it does not exist");
        }

        /** In the order in which the emulator numbered them. */
        @SuppressWarnings("deprecation")
        public List<PubsubMessage> messages() {
            String subscription = "projects/p/subscriptions/" + name;
            while (true) {
                List<ReceivedMessage> pulled = EMULATOR.get()
                        .subscriber()
                        .pullCallable()
                        .call(PullRequest.newBuilder()
                                .setSubscription(subscription)
                                .setMaxMessages(1000)
                                .setReturnImmediately(true)
                                .build())
                        .getReceivedMessagesList();
                if (pulled.isEmpty()) {
                    return taken.stream()
                            .distinct()
                            .sorted(Comparator.comparing(message -> Long.valueOf(message.getMessageId())))
                            .toList();
                }
                pulled.forEach(each -> taken.add(each.getMessage()));
                EMULATOR.get()
                        .subscriber()
                        .acknowledgeCallable()
                        .call(AcknowledgeRequest.newBuilder()
                                .setSubscription(subscription)
                                .addAllAckIds(pulled.stream()
                                        .map(ReceivedMessage::getAckId)
                                        .toList())
                                .build());
            }
        }

        @Override
        public List<String> values() {
            return messages().stream()
                    .map(message -> message.getData().toStringUtf8())
                    .toList();
        }

        @Override
        public void assertColoured() {
            assertThat(messages())
                    .singleElement()
                    .satisfies(message -> assertThat(message.getAttributesMap())
                            .containsEntry("colour.of-it", "blå")
                            .containsEntry("Q_H_OPERATION", "INSERT")
                            .containsKeys("headrace.id", "Q_H_CHANGE_SEQ", "path"));
        }

        @Override
        public Map.Entry<String, String> poison() {
            return Map.entry("long", "é".repeat(513));
        }
    }
}
