package io.headrace.plugins.aws.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.value.Trees;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.queue.QueueSubscription;
import io.headrace.kit.record.SentHeaders;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.ChangeMessageVisibilityBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.SqsException;

/** One queue. What it receives and does not delete comes back after the queue's visibility timeout. */
final class SqsQueue implements QueueSubscription<Message> {
    /** SQS's limit for receiving, hiding and deleting. */
    private static final int PER_REQUEST = 10;

    /** While requests come back full, so many share a sync. */
    private static final int MAX_REQUESTS = 10;

    /** Longer would cost fewer requests, and hold a stop up. */
    private static final int WAIT_SECONDS = 2;

    private final SqsType.Config config;
    private final Limits limits;
    private final SqsClient client;
    private final String url;

    SqsQueue(SqsType.Config config, Limits limits) {
        this.config = config;
        this.limits = limits;
        this.client = config.account().connect(SqsClient.builder());
        try {
            url = urlOf(config, client);
        } catch (RuntimeException e) {
            client.close();
            throw e;
        }
    }

    @Override
    public List<Message> receive() {
        List<Message> received = new ArrayList<>();
        for (int requests = 0; requests < MAX_REQUESTS && received.size() == requests * PER_REQUEST; requests++) {
            int seconds = requests == 0 ? WAIT_SECONDS : 0;
            received.addAll(client.receiveMessage(ask -> ask.queueUrl(url)
                            .maxNumberOfMessages(PER_REQUEST)
                            .waitTimeSeconds(seconds)
                            .messageAttributeNames("All"))
                    .messages());
        }
        return received;
    }

    /** The empty {@link #receive} just before was an answer already, from a long poll of all of the queue's servers. */
    @Override
    public boolean hasMore() {
        return false;
    }

    @Override
    public BrokerMessage open(Message message) {
        byte[] body = message.body().getBytes(UTF_8);
        Map<String, String> attributes = new LinkedHashMap<>();
        if (config.attributes() != SqsType.Kept.NONE) {
            attributes.put("sqs.messageId", message.messageId());
            attributes.put("sqs.queueNamePrefix", url.substring(url.lastIndexOf('/') + 1));
            attributes.put(
                    "sqs.region", client.serviceClientConfiguration().region().id());
        }
        if (config.attributes() == SqsType.Kept.ALL) {
            if (body.length <= limits.attributeBytes().bytes() / 2) { // A copy must not make its record too large.
                attributes.put("sqs.body", message.body());
            }
            attributes.put("sqs.bodyMd5", message.md5OfBody());
            attributes.put("sqs.queueUrl", url);
            Optional.ofNullable(message.md5OfMessageAttributes())
                    .ifPresent(md5 -> attributes.put("sqs.messageAttrMd5", md5));
            message.messageAttributes().forEach((name, value) -> {
                if (!SentHeaders.isCredential(name)) {
                    attributes.put(
                            "sqs.messageAttr." + name,
                            value.binaryValue() == null
                                    ? value.stringValue()
                                    : Trees.text(value.binaryValue().asByteArray()));
                }
            });
        }
        return new BrokerMessage(body, attributes, "Queue " + config.queue() + ", message " + message.messageId());
    }

    @Override
    public void confirm(List<Message> stored) throws IOException {
        for (int from = 0; from < stored.size(); from += PER_REQUEST) {
            List<DeleteMessageBatchRequestEntry> entries = IntStream.range(
                            from, Math.min(stored.size(), from + PER_REQUEST))
                    .mapToObj(i -> DeleteMessageBatchRequestEntry.builder()
                            .id(Integer.toString(i))
                            .receiptHandle(stored.get(i).receiptHandle())
                            .build())
                    .toList();
            List<BatchResultErrorEntry> failed = client.deleteMessageBatch(
                            delete -> delete.queueUrl(url).entries(entries))
                    .failed();
            if (!failed.isEmpty()) {
                throw new Remote.Trouble("stored messages could not be deleted ("
                        + failed.get(0).code() + "), and will come again. Raise the queue's visibility timeout.");
            }
        }
    }

    /** SQS refuses to hide a message for over twelve hours. It then comes again, which repeats it and loses nothing. */
    @Override
    public void hold(List<Message> waiting) {
        for (int from = 0; from < waiting.size(); from += PER_REQUEST) {
            List<ChangeMessageVisibilityBatchRequestEntry> entries = IntStream.range(
                            from, Math.min(waiting.size(), from + PER_REQUEST))
                    .mapToObj(i -> ChangeMessageVisibilityBatchRequestEntry.builder()
                            .id(Integer.toString(i))
                            .receiptHandle(waiting.get(i).receiptHandle())
                            .visibilityTimeout((int) LEASE.toSeconds())
                            .build())
                    .toList();
            try {
                client.changeMessageVisibilityBatch(
                        change -> change.queueUrl(url).entries(entries));
            } catch (SqsException e) {
                // Giving the messages back for lack of this right would only have them delivered more often.
                if (e.statusCode() != 403) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void close() {
        client.close();
    }

    /** Asks for the queue's length, since even a message that is given back at once counts as delivered. */
    static String probe(SqsType.Config config) {
        try (SqsClient client = config.account().connect(SqsClient.builder())) {
            QueueAttributeName length = QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES;
            String url = urlOf(config, client);
            return "logged in, and the queue has about "
                    + client.getQueueAttributes(ask -> ask.queueUrl(url).attributeNames(length))
                            .attributes()
                            .get(length)
                    + " messages";
        }
    }

    private static String urlOf(SqsType.Config config, SqsClient client) {
        return config.queue().contains("/")
                ? config.queue()
                : client.getQueueUrl(ask -> ask.queueName(config.queue())).queueUrl();
    }
}
