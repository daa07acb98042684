package io.headrace.ingest.protocol;

import io.headrace.core.sequencer.Submission;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.kit.format.Format;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Another product's way of sending over HTTP, for one request. */
public interface Protocol {
    /** What to answer once a request's records are durable. */
    @FunctionalInterface
    interface Reply {
        CompletableFuture<Response> to(Submission stored);

        static Reply of(Function<Submission, Response> answer) {
            return stored -> CompletableFuture.completedFuture(answer.apply(stored));
        }
    }

    /** The stream that a token must be for, or null if that is known only from the body or nothing is stored. */
    @Nullable
    String stream();

    /** Refuses a request by its head, with a {@link HeadraceException}. */
    default void checkHead(HttpRequest head) {
        requirePost(head);
    }

    /** Whether the protocol identifies its senders by other means than a token. */
    default boolean needsNoToken() {
        return false;
    }

    /** Refuses a body as it was sent, before any decompression. */
    default void checkBody(HttpRequest head, UnsafeBuffer body, int start, int end) {}

    /** The format for {@link ProtocolCall#addRecords}, if the protocol calls that. */
    default BodyReading reading() {
        return BodyReading.OWN;
    }

    /** How a body is read: by the protocol itself, or as records in {@code format} or else that of its content type. */
    record BodyReading(boolean isRecords, @Nullable Format format) {
        static final BodyReading OWN = new BodyReading(false, null);
    }

    /** Whether the protocol reads about as fast as plain JSON is read, and so may run on an event loop. */
    default boolean isQuick() {
        return false;
    }

    /** Adds the request's records, or throws a {@link HeadraceException} to have none stored. Null asks for the usual answer. */
    @Nullable
    Reply read(ProtocolCall call);

    /** A refusal in its clients' terms, given the usual one. Few clients retry a 507. */
    default Response refusal(HeadraceException problem, Response usual) {
        return usual.status() == 507 ? usual.withStatus(503) : usual;
    }

    static void requirePost(HttpRequest head) {
        if (!head.method().equals(HttpMethod.POST) && !head.method().equals(HttpMethod.PUT)) {
            throw new HeadraceException(ErrorCode.METHOD_NOT_ALLOWED, "This path only takes records. Use POST.");
        }
    }

    /** The Content-Type without its parameters, in lower case. */
    static String mediaType(HttpRequest head) {
        String type = head.headers().get(HttpHeaderNames.CONTENT_TYPE, "");
        return (type.contains(";") ? type.substring(0, type.indexOf(';')) : type)
                .strip()
                .toLowerCase(Locale.ROOT);
    }
}
