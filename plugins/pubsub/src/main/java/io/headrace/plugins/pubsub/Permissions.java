package io.headrace.plugins.pubsub;

import com.google.api.gax.rpc.UnaryCallable;
import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import com.google.cloud.pubsub.v1.stub.SubscriberStubSettings;
import com.google.iam.v1.TestIamPermissionsRequest;
import com.google.iam.v1.TestIamPermissionsResponse;
import com.google.pubsub.v1.GetSubscriptionRequest;
import com.google.pubsub.v1.GetTopicRequest;
import io.headrace.kit.remote.Remote;
import java.io.IOException;

/** Tries a subscription or a topic without pulling or publishing. */
final class Permissions {
    private Permissions() {}

    /** The roles that a source and a target need may not read the resource itself, while the emulator has no permissions to ask about. */
    static void probe(PubSubSourceType.Config config) throws IOException {
        SubscriberStubSettings.Builder settings = SubscriberStubSettings.newBuilder();
        config.access().configure(settings);
        settings.testIamPermissionsSettings().setSimpleTimeoutNoRetriesDuration(Remote.TIMEOUT);
        settings.getSubscriptionSettings().setSimpleTimeoutNoRetriesDuration(Remote.TIMEOUT);
        try (SubscriberStub stub = settings.build().createStub()) {
            if (config.access().emulator() != null) {
                stub.getSubscriptionCallable()
                        .call(GetSubscriptionRequest.newBuilder()
                                .setSubscription(config.path())
                                .build());
            } else {
                require(stub.testIamPermissionsCallable(), config.path(), "pubsub.subscriptions.consume", "Subscriber");
            }
        }
    }

    static void probe(PubSubTargetType.Config config) throws IOException {
        PublisherStubSettings.Builder settings = PublisherStubSettings.newBuilder();
        config.access().configure(settings);
        settings.testIamPermissionsSettings().setSimpleTimeoutNoRetriesDuration(Remote.TIMEOUT);
        settings.getTopicSettings().setSimpleTimeoutNoRetriesDuration(Remote.TIMEOUT);
        try (PublisherStub stub = settings.build().createStub()) {
            if (config.access().emulator() != null) {
                stub.getTopicCallable()
                        .call(GetTopicRequest.newBuilder()
                                .setTopic(config.path())
                                .build());
            } else {
                require(stub.testIamPermissionsCallable(), config.path(), "pubsub.topics.publish", "Publisher");
            }
        }
    }

    private static void require(
            UnaryCallable<TestIamPermissionsRequest, TestIamPermissionsResponse> test,
            String path,
            String permission,
            String role)
            throws IOException {
        TestIamPermissionsRequest request = TestIamPermissionsRequest.newBuilder()
                .setResource(path)
                .addPermissions(permission)
                .build();
        if (test.call(request).getPermissionsCount() == 0) {
            throw new Remote.Trouble("it does not exist, or the account may not use it. Check its name, and grant the "
                    + role + " role.");
        }
    }
}
