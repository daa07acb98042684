package io.headrace.plugins.couchbase;

import com.couchbase.client.core.error.AuthenticationFailureException;
import com.couchbase.client.core.error.CollectionNotFoundException;
import com.couchbase.client.core.error.FeatureNotAvailableException;
import com.couchbase.client.core.error.RequestCanceledException;
import com.couchbase.client.core.error.TimeoutException;
import com.couchbase.client.core.error.subdoc.PathInvalidException;
import com.couchbase.client.core.error.subdoc.PathTooDeepException;
import com.couchbase.client.core.retry.RetryReason;
import com.couchbase.client.core.service.ServiceType;
import com.couchbase.client.java.Cluster;
import io.headrace.kit.lookup.CouchbaseOptions;
import io.headrace.kit.remote.Remote;
import java.net.ConnectException;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Puts the SDK's failures into words. The SDK retries nearly everything until it times out, so the cause must be looked up. */
record Diagnosis(CouchbaseOptions options, Cluster cluster) implements Remote.Explainer {
    @Override
    public @Nullable String explain(Throwable failure) {
        if (failure instanceof TimeoutException timeout) {
            return explainTimeout(timeout.retryReasons());
        }
        if (failure instanceof AuthenticationFailureException) {
            return refused();
        }
        if (failure instanceof CollectionNotFoundException || failure instanceof FeatureNotAvailableException) {
            return noCollection();
        }
        if (failure instanceof PathInvalidException || failure instanceof PathTooDeepException) {
            return "it cannot parse one of " + options.paths().values()
                    + ". Write each of paths like address.city or tags[0].";
        }
        return failure instanceof RequestCanceledException
                ? "it closed the connection. Check that the server is running."
                : null;
    }

    private String explainTimeout(Set<RetryReason> reasons) {
        // When a bucket does not open, the SDK tries the management port too, which may be closed for other reasons.
        List<Throwable> causes = cluster.diagnostics().endpoints().getOrDefault(ServiceType.KV, List.of()).stream()
                .flatMap(endpoint -> endpoint.lastConnectAttemptFailure().stream())
                .flatMap(Remote::causes)
                .toList();
        if (reasons.contains(RetryReason.AUTHENTICATION_ERROR)
                || causes.stream().anyMatch(AuthenticationFailureException.class::isInstance)) {
            return refused();
        }
        if (reasons.contains(RetryReason.COLLECTION_NOT_FOUND)
                || reasons.contains(RetryReason.COLLECTION_MAP_REFRESH_IN_PROGRESS)) {
            return noCollection();
        }
        if (causes.stream().anyMatch(SSLException.class::isInstance)) {
            return "the TLS handshake fails. Check the port, name the server's authority in ca, and use a host name that its certificate has.";
        }
        if (causes.stream().anyMatch(ConnectException.class::isInstance)) {
            return "it cannot be reached. Check url, and that the server is running.";
        }
        if (reasons.contains(RetryReason.BUCKET_NOT_AVAILABLE)
                || reasons.contains(RetryReason.BUCKET_OPEN_IN_PROGRESS)) {
            return "the bucket " + options.bucket()
                    + " does not open. Check url and bucket, and that the user has the role Data Reader for it.";
        }
        return Remote.SILENT;
    }

    private String refused() {
        return "it refuses the user %s for the bucket %s. Check user, password and bucket, and give the user the role Data Reader."
                .formatted(options.user(), options.bucket());
    }

    private String noCollection() {
        return "the bucket %s has no collection %s.%s. Check scope and collection, which need Couchbase 7 or later."
                .formatted(options.bucket(), options.scope(), options.collection());
    }
}
