package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.plugins.aws.SqsQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** The {@code sqs} source beside Amazon's client, which receives ten times ten messages, syncs them and deletes them. */
final class SqsTrial extends SourceTrial {
    private static final int PER_REQUEST = 10;
    private static final int REQUESTS_PER_SYNC = 10;

    private final SqsClient client = SqsQueue.client();
    private SqsQueue queue;
    private String url;

    SqsTrial(int count) {
        super(count);
    }

    @Override
    void fill() throws IOException {
        queue = new SqsQueue();
        url = client.getQueueUrl(ask -> ask.queueName(queue.name)).queueUrl();
        Orders.batches(count, PER_REQUEST)
                .forEach(batch -> client.sendMessageBatch(send -> send.queueUrl(url)
                        .entries(IntStream.range(0, batch.size())
                                .mapToObj(i -> SendMessageBatchRequestEntry.builder()
                                        .id("" + i)
                                        .messageBody(batch.get(i))
                                        .build())
                                .toList())));
    }

    @Override
    String keys() {
        return queue.keys().replace(queue.address(), SqsQueue.serverAddress()).replace("attributes: all, ", "");
    }

    /** The last messages are not deleted, since Headrace's time also ends at its last sync. */
    @Override
    void read(SyncedLog log) throws IOException {
        List<List<Message>> stored = new ArrayList<>();
        for (int taken = 0; taken < count; log.sync()) {
            stored.forEach(this::delete);
            stored.clear();
            while (stored.size() < REQUESTS_PER_SYNC && taken < count) {
                List<Message> received = client.receiveMessage(ask -> ask.queueUrl(url)
                                .maxNumberOfMessages(PER_REQUEST)
                                .messageAttributeNames("All"))
                        .messages();
                for (Message message : received) {
                    log.add(message.body().getBytes(UTF_8));
                }
                stored.add(received);
                taken += received.size();
            }
        }
    }

    private void delete(List<Message> messages) {
        client.deleteMessageBatch(delete -> delete.queueUrl(url)
                .entries(IntStream.range(0, messages.size())
                        .mapToObj(i -> DeleteMessageBatchRequestEntry.builder()
                                .id("" + i)
                                .receiptHandle(messages.get(i).receiptHandle())
                                .build())
                        .toList()));
    }
}
