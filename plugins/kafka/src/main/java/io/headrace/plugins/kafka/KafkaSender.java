package io.headrace.plugins.kafka;

import io.headrace.kit.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A transactional producer that sends on a thread of its own, while the caller makes the next messages. Kafka's client spends most of
 * a delivery's time on writing headers. For one calling thread.
 */
final class KafkaSender implements AutoCloseable {
    /** Enough for a hand-over to cost nothing. Two such runs are on the heap at most. */
    private static final int RUN_MESSAGES = 1000;

    private static final int RUN_BYTES = 1 << 20;

    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(task -> Threads.daemon("kafka-sender", task));
    private final KafkaProducer<byte[], byte[]> producer;
    private List<ProducerRecord<byte[], byte[]>> run = new ArrayList<>();
    private long runBytes;
    private Future<?> underWay = CompletableFuture.completedFuture(null);
    private boolean isInTransaction;

    KafkaSender(Brokers brokers, String transactionalId) {
        this.producer = KafkaClients.producer(brokers, transactionalId);
    }

    /** Ends whatever an earlier producer with its id has left open, and makes that one unable to commit. */
    void fence() {
        producer.initTransactions();
    }

    int partitionsOf(String topic) {
        return producer.partitionsFor(topic).size();
    }

    boolean hasUncommitted() {
        return isInTransaction || !run.isEmpty();
    }

    /** A message that fails fails a later call, and at the latest the commit. */
    void send(ProducerRecord<byte[], byte[]> message) {
        run.add(message);
        runBytes += message.value().length;
        if (run.size() == RUN_MESSAGES || runBytes >= RUN_BYTES) {
            handOver();
        }
    }

    void commit() {
        handOver();
        KafkaClients.await(underWay);
        producer.commitTransaction();
        isInTransaction = false;
    }

    /** Closing aborts an open transaction, if the brokers answer at once. Otherwise the next start or its time-out does. */
    @Override
    public void close() {
        thread.shutdownNow();
        producer.close(Duration.ofSeconds(1));
    }

    private void handOver() {
        KafkaClients.await(underWay);
        if (!isInTransaction) {
            producer.beginTransaction();
            isInTransaction = true;
        }
        List<ProducerRecord<byte[], byte[]>> full = run;
        run = new ArrayList<>(full.size());
        runBytes = 0;
        underWay = thread.submit(() -> sendAll(full));
    }

    private void sendAll(List<ProducerRecord<byte[], byte[]>> messages) {
        for (ProducerRecord<byte[], byte[]> message : messages) {
            Future<?> sent = producer.send(message);
            if (sent.isDone()) {
                KafkaClients.await(sent);
            }
        }
    }
}
