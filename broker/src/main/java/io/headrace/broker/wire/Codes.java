package io.headrace.broker.wire;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Gives the protocol's error code for a failure. */
final class Codes {
    private Codes() {}

    static short of(@Nullable ApiException refusal) {
        return refusal == null
                ? Errors.NONE.code()
                : Errors.forException(refusal).code();
    }

    /** For a group's work. A client retries when the journal could not store a commit. Any other failure is a fault of ours, and is thrown. */
    static short ofGroup(@Nullable Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause == null || cause instanceof ApiException) {
            return of((ApiException) cause);
        }
        if (cause instanceof HeadraceException refusal && refusal.code() == ErrorCode.GROUP_CONFLICT) {
            return Errors.INVALID_COMMIT_OFFSET_SIZE.code();
        }
        if (cause instanceof HeadraceException || cause instanceof IOException) {
            return Errors.COORDINATOR_NOT_AVAILABLE.code();
        }
        throw new CompletionException(cause);
    }

    /** The error for a producer. It retries the ones that are about the server's state. */
    static ApiException forProducer(HeadraceException refusal) {
        return switch (refusal.code()) {
            case TOO_MANY_STREAMS -> new PolicyViolationException(refusal.getMessage());
            case REQUEST_TOO_LARGE -> new RecordBatchTooLargeException(refusal.getMessage());
            default -> new KafkaStorageException(refusal.getMessage());
        };
    }
}
