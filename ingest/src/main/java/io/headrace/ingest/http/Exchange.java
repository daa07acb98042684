package io.headrace.ingest.http;

import io.headrace.core.sequencer.Submission;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.protocol.Protocol;
import io.headrace.ingest.protocol.Response;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One request's place in its connection's line of answers. */
final class Exchange extends Submission {
    private final Executor loop;
    private final Runnable whenSettled;

    /** Set if the request was refused before it reached the sequencer. */
    @Nullable
    HeadraceException problem;

    /** Set if the request is in another product's protocol, with how to answer it and, in time, that answer. */
    @Nullable
    Protocol protocol;

    Protocol.@Nullable Reply reply;

    @Nullable
    Response response;

    /** Set if its records were stored, but their answer could not be made. */
    @Nullable
    Throwable replyFailure;

    /** Whether its body is yet to be refused or handed to the sequencer. */
    boolean isUndecided;

    boolean owesContinue;
    boolean isHead;
    boolean isLast;

    /** HTTP/1.0 clients assume a close unless told otherwise. */
    boolean mustSayKeepAlive;

    Exchange(Executor loop, Runnable whenSettled) {
        super(null);
        this.loop = loop;
        this.whenSettled = whenSettled;
    }

    boolean hasAnswer() {
        return problem != null
                || replyFailure != null
                || (isSettled() && (reply == null || refusal() != null || response != null));
    }

    String connectionHeader() {
        return isLast ? "Connection: close\r\n" : mustSayKeepAlive ? "Connection: keep-alive\r\n" : "";
    }

    @Override
    protected void onSettled() {
        if (reply == null || refusal() != null) {
            whenSettled.run();
        } else {
            var unused = CompletableFuture.<Submission>completedFuture(this)
                    .thenCompose(reply::to)
                    .handleAsync(
                            (given, failure) -> {
                                response = given;
                                replyFailure = failure;
                                whenSettled.run();
                                return true;
                            },
                            loop);
        }
    }
}
