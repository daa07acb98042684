package io.headrace.plugins.couchbase;

import com.couchbase.client.core.error.DocumentNotFoundException;
import com.couchbase.client.java.Cluster;
import com.couchbase.client.java.ClusterOptions;
import com.couchbase.client.java.Collection;
import com.couchbase.client.java.env.ClusterEnvironment;
import io.headrace.kit.lookup.CouchbaseOptions;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.function.Function;

/** The connections of one stage. They come with threads of their own, so the stage's copies share them. Safe for any thread. */
final class SharedCluster implements AutoCloseable {
    private static final IdentityHashMap<CouchbaseOptions, SharedCluster> OPEN = new IdentityHashMap<>();

    private final CouchbaseOptions options;
    private final Cluster cluster;
    private final Collection collection;
    private final Remote remote;

    /** Guarded by {@link #OPEN}. */
    private int users;

    private SharedCluster(CouchbaseOptions options) {
        this.options = options;
        this.cluster = Cluster.connect(
                options.url().toString(),
                ClusterOptions.clusterOptions(options.user(), options.password().reveal())
                        .environment(environment -> configure(environment, options)));
        this.collection =
                cluster.bucket(options.bucket()).scope(options.scope()).collection(options.collection());
        this.remote = new Remote(nameOf(options), new Diagnosis(options, cluster));
    }

    /** Connects in the background. Close the result once for each call. */
    static SharedCluster acquire(CouchbaseOptions options) throws IOException {
        synchronized (OPEN) {
            SharedCluster shared = new Remote(nameOf(options), failure -> null)
                    .call(() -> OPEN.computeIfAbsent(options, SharedCluster::new));
            shared.users++;
            return shared;
        }
    }

    /** The result of a request for one document, or nothing if there is no such document. */
    <T> Optional<T> read(Function<Collection, T> request) throws IOException {
        return remote.call(() -> {
            try {
                return Optional.of(request.apply(collection));
            } catch (DocumentNotFoundException missing) {
                return Optional.empty();
            }
        });
    }

    @Override
    public void close() {
        synchronized (OPEN) {
            if (--users > 0) {
                return;
            }
            OPEN.remove(options);
        }
        Remote.close(cluster);
    }

    private static String nameOf(CouchbaseOptions options) {
        return "Couchbase at " + options.url();
    }

    private static void configure(ClusterEnvironment.Builder environment, CouchbaseOptions options) {
        environment
                .timeoutConfig(timeouts -> timeouts.kvTimeout(options.timeout()).connectTimeout(options.timeout()))
                .loggingMeterConfig(meter -> meter.enabled(false))
                .thresholdLoggingTracerConfig(tracer -> tracer.enabled(false))
                .disableAppTelemetry(true);
        if (options.ca() != null) {
            environment.securityConfig(
                    security -> security.trustCertificates(Authorities.read(options.ca()).certificates().stream()
                            .map(X509Certificate.class::cast)
                            .toList()));
        }
    }
}
