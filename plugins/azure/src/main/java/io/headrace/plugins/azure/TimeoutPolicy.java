package io.headrace.plugins.azure;

import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpPipelineNextPolicy;
import com.azure.core.http.HttpPipelineNextSyncPolicy;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.HttpPipelinePolicy;
import io.headrace.kit.remote.Remote;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import reactor.core.publisher.Mono;

/** Keeps the client from repeating a request that has timed out, which would multiply the wait for a frozen service. */
final class TimeoutPolicy implements HttpPipelinePolicy {
    /** This exception has no cause, because the client repeats any failure with an I/O exception among its causes. */
    static final class Unanswered extends RuntimeException {
        private Unanswered() {
            super(Remote.SILENT);
        }
    }

    @Override
    public Mono<HttpResponse> process(HttpPipelineCallContext context, HttpPipelineNextPolicy next) {
        return next.process().onErrorMap(TimeoutPolicy::isTimeout, timeout -> new Unanswered());
    }

    @Override
    public HttpResponse processSync(HttpPipelineCallContext context, HttpPipelineNextSyncPolicy next) {
        try {
            return next.processSync();
        } catch (RuntimeException e) {
            throw isTimeout(e) ? new Unanswered() : e;
        }
    }

    /** A connection's own timeout is short, and worth another try. */
    private static boolean isTimeout(Throwable failure) {
        return Remote.causes(failure)
                .anyMatch(cause ->
                        cause instanceof HttpTimeoutException && !(cause instanceof HttpConnectTimeoutException));
    }
}
