package io.headrace.broker.wire;

import static java.util.Objects.requireNonNull;

import io.headrace.broker.records.ProducedBatch;
import io.headrace.broker.records.WireInput;
import io.headrace.core.block.CommitBuilder;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.core.sequencer.Publisher;
import io.headrace.core.sequencer.Series;
import io.headrace.core.sequencer.Submission;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.access.Token;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.jspecify.annotations.Nullable;

/**
 * One produce request. Each partition's batch is a commit of its own. For the connection's thread, except for {@link #decompress}.
 *
 * <p>A client sends a batch again after a retriable error. So that no later batch can overtake it, everything after that batch is
 * refused too, and the connection ends.
 */
final class ProduceCall {
    /** Each takes more of the heap than of the request. */
    private static final int MAX_PARTS = 4096;

    final CompletableFuture<Answer> answer = new CompletableFuture<>();

    private final List<Part> parts = new ArrayList<>();
    private final GrowingBuffer frame;
    private final GrowingBuffer decompressed;
    private final Broker broker;
    private final Series series;
    private final int correlationId;
    private final short version;
    private final boolean wantsAnswer;
    private int unsettled;
    private boolean hasRefusal;

    /** Reads the request's body, and owns its frame from then on. Throws an {@link ApiException} if the body is malformed. */
    ProduceCall(int correlationId, Caller caller, GrowingBuffer frame, int bodyStart, Broker broker, Series series) {
        this.correlationId = correlationId;
        this.version = caller.version();
        this.broker = broker;
        this.series = series;
        WireInput body = new WireInput().wrap(frame.bytes(), bodyStart, frame.length());
        body.string(); // The transactional id, which each batch shows too.
        this.wantsAnswer = body.int16() != 0;
        body.int32(); // The time to wait for replicas.
        for (int topics = body.int32(); topics > 0; topics--) {
            String stream = body.string();
            for (int left = body.int32(); left > 0; left--) {
                if (parts.size() == MAX_PARTS) {
                    throw new InvalidRequestException("It names over " + MAX_PARTS + " partitions.");
                }
                parts.add(read(stream, body, caller));
            }
        }
        this.frame = frame.move();
        this.decompressed = new GrowingBuffer(broker.source.pool());
    }

    private Part read(String stream, WireInput body, Caller caller) {
        Part part = new Part(stream, body.int32());
        int start = body.skip(Math.max(0, body.int32()));
        part.error = caller.refusal(Token.Right.WRITE, stream, part.partition, broker.consumers.partitions);
        part.attempt(
                () -> part.batch = new ProducedBatch(stream, part.partition, body.bytes(), start, body.position()));
        return part;
    }

    boolean isCompressed() {
        return parts.stream().anyMatch(Part::isCompressed);
    }

    /** For a worker, before {@link #submit}. */
    void decompress() {
        Decompression decompression = new Decompression(decompressed, broker.source.pool(), broker.source.limits());
        for (Part part : parts) {
            if (part.isCompressed()) {
                part.start = decompressed.length();
                part.attempt(() -> decompression.append(requireNonNull(part.batch)));
                part.end = decompressed.length();
            }
        }
    }

    /** Hands the batches to the sequencer, and returns the memory that they take until the answer. */
    int submit(Publisher publisher) {
        int bytes = 0;
        ApiException retriable = null;
        try {
            for (Part part : parts) {
                CommitBuilder commit = publisher.builder();
                part.error = part.error == null && retriable != null ? afterRefusal() : part.error;
                part.attempt(() -> broker.batchReaders.get().read(requireNonNull(part.batch), part.records(), commit));
                if (part.error == null) {
                    bytes += Math.max(commit.length(), CommitBuilder.SCRATCH_BYTES);
                    unsettled++;
                    publisher.submit(part, commit);
                } else {
                    commit.clear();
                    retriable = part.error instanceof RetriableException ? part.error : retriable;
                }
            }
        } finally {
            release();
        }
        answerIfSettled();
        return bytes;
    }

    /** Whether the connection must take no further request. */
    boolean endsConnection() {
        return parts.stream()
                .anyMatch(part -> part.error instanceof RetriableException
                        || (part.error != null && (!wantsAnswer || part.refusal() != null)));
    }

    void release() {
        frame.close();
        decompressed.close();
    }

    private static ApiException afterRefusal() {
        return new KafkaStorageException("An earlier batch was not stored. Send this one again.");
    }

    private void answerIfSettled() {
        if (unsettled > 0) {
            return;
        }
        ProduceResponseData results = new ProduceResponseData();
        TopicProduceResponse topic = null;
        for (Part part : parts) {
            if (topic == null || !topic.name().equals(part.stream)) {
                topic = new TopicProduceResponse().setName(part.stream);
                results.responses().add(topic);
            }
            topic.partitionResponses().add(part.result());
        }
        Answer bytes = wantsAnswer ? Answer.of(correlationId, results, version) : Answer.of(Unpooled.EMPTY_BUFFER);
        answer.complete(bytes.asLast(endsConnection()));
    }

    /** One partition's batch. */
    private final class Part extends Submission {
        final String stream;
        final int partition;

        @Nullable
        ProducedBatch batch;

        @Nullable
        ApiException error;

        @Nullable
        ErrorCode code;

        /** The range of its records among the decompressed bytes. */
        int start;

        int end;

        Part(String stream, int partition) {
            super(null);
            this.stream = stream;
            this.partition = partition;
        }

        boolean isCompressed() {
            return batch != null && batch.compression() != 0;
        }

        WireInput records() {
            return isCompressed()
                    ? new WireInput().wrap(decompressed.bytes(), start, end)
                    : requireNonNull(batch).records();
        }

        /** Takes a step, unless the batch is refused already. */
        void attempt(Runnable step) {
            try {
                if (error == null) {
                    step.run();
                }
            } catch (ApiException refusal) {
                error = refusal;
            } catch (HeadraceException refusal) {
                refuse(refusal);
            }
        }

        PartitionProduceResponse result() {
            if (error != null) {
                broker.source.countRefusal(
                        code != null
                                ? code
                                : error instanceof AuthorizationException
                                        ? ErrorCode.FORBIDDEN
                                        : ErrorCode.PROTOCOL_INVALID);
            }
            return new PartitionProduceResponse()
                    .setIndex(partition)
                    .setErrorCode(Codes.of(error))
                    .setBaseOffset(error == null ? firstSeq() : -1)
                    .setErrorMessage(error == null ? null : error.getMessage());
        }

        private void refuse(HeadraceException refusal) {
            code = refusal.code();
            error = Codes.forProducer(refusal);
        }

        @Override
        protected void onSettled() {
            HeadraceException refusal = refusal();
            if (refusal == null) {
                broker.source.countStored(this);
            } else {
                refuse(refusal);
                error = hasRefusal
                        ? afterRefusal()
                        : error; // The series repeats the first refusal, which may not apply here.
                hasRefusal = true;
            }
            unsettled--;
            try {
                answerIfSettled();
            } catch (RuntimeException e) { // Other connections' answers follow on this thread.
                answer.completeExceptionally(e);
            }
        }

        @Override
        protected Series series() {
            return series;
        }

        @Override
        protected boolean needsSync() {
            return true;
        }
    }
}
