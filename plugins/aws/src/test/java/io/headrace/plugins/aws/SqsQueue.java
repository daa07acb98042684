package io.headrace.plugins.aws;

import io.headrace.rig.Daemon;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** A queue on ElasticMQ, which checks no credentials. */
public final class SqsQueue extends Origin {
    private static final Supplier<Daemon> SERVER = Daemon.once(() -> {
        Daemon server = new Daemon();
        return server.startJava(
                "-Drest-sqs.bind-hostname=127.0.0.1",
                "-Drest-sqs.bind-port=" + server.port,
                "-Dnode-address.port=" + server.port,
                "-Drest-stats.enabled=false",
                "-cp",
                Daemon.jars("aws/elasticmq") + "/*",
                "org.elasticmq.server.Main");
    });
    private static final Supplier<SqsClient> CLIENT = Daemon.once(() -> Aws.client(SqsClient.builder(), SERVER.get()));

    private final String url = CLIENT.get()
            .createQueue(
                    create -> create.queueName(name).attributes(Map.of(QueueAttributeName.VISIBILITY_TIMEOUT, "10")))
            .queueUrl();

    public SqsQueue() throws IOException {
        relay = new Relay(SERVER.get().port);
    }

    /** The server's own address, which bypasses the relay. */
    public static String serverAddress() {
        return "127.0.0.1:" + SERVER.get().port;
    }

    public static SqsClient client() {
        return CLIENT.get();
    }

    @Override
    public String keys() {
        return "type: sqs, attributes: all, queue: " + name + ", " + Aws.keys(address());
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

    @Override
    public Map<String, String> mistakes() {
        return Map.of(keys().replace(name, "lost"), "lost at http://" + address() + ": it does not exist");
    }

    @Override
    public void send(List<String> bodies) {
        Map<String, MessageAttributeValue> attributes = new HashMap<>();
        headers()
                .forEach((key, text) -> attributes.put(
                        key,
                        MessageAttributeValue.builder()
                                .dataType("String")
                                .stringValue(text)
                                .build()));
        bodies.forEach(body -> CLIENT.get()
                .sendMessage(send -> send.queueUrl(url).messageBody(body).messageAttributes(attributes)));
    }

    /** Has a message that is received and not held come again after a second. */
    public void hideBriefly() {
        CLIENT.get()
                .setQueueAttributes(
                        set -> set.queueUrl(url).attributes(Map.of(QueueAttributeName.VISIBILITY_TIMEOUT, "1")));
    }

    /** Whether another reader gets a message within three seconds. */
    public boolean offersAny() {
        return !CLIENT.get()
                .receiveMessage(ask -> ask.queueUrl(url).waitTimeSeconds(3))
                .messages()
                .isEmpty();
    }

    /** How many messages it has, seen or unseen. */
    public int size() {
        return CLIENT
                .get()
                .getQueueAttributes(ask -> ask.queueUrl(url)
                        .attributeNames(
                                QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES,
                                QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE))
                .attributes()
                .values()
                .stream()
                .mapToInt(Integer::parseInt)
                .sum();
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of(
                "sqs.messageId",
                ".+",
                "sqs.queueNamePrefix",
                name,
                "sqs.region",
                "us-east-1",
                "sqs.body",
                "\\{\"n\":[12]}",
                "sqs.bodyMd5",
                "\\w{32}",
                "sqs.queueUrl",
                Pattern.quote(url),
                "sqs.messageAttr.colour",
                "blå",
                "sqs.messageAttrMd5",
                "\\w{32}");
    }
}
