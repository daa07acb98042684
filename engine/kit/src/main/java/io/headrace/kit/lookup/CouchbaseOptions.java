package io.headrace.kit.lookup;

import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.StandIn;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.ServerUrl;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings below {@code couchbase} in a {@code lookup} stage. They are in the kit because the stage must know them
 * while the optional plugin that has the SDK is absent.
 */
public record CouchbaseOptions(
        @Setting(
                doc =
                        "The cluster: couchbase://host, or couchbases://host for TLS. Separate several hosts with commas.")
        @StandIn(before = "couchbase://")
        ServerUrl url,

        @Setting(doc = "A user who has the role Data Reader for the collection.")
        String user,

        @Setting(doc = "The user's password.") Secret password,
        @Setting(doc = "The bucket that has the documents.") String bucket,

        @Setting(doc = "The collection's scope.", fallback = "_default")
        String scope,

        @Setting(doc = "The collection that has the documents.", fallback = "_default")
        String collection,

        @Setting(
                doc =
                        "The row's fields, each with a sub-document path such as address.city. Left out, the row is the whole document.")
        Map<String, String> paths,

        @Setting(doc = "How long to wait for a connection or an answer.", fallback = "10s", min = "100ms")
        Duration timeout,

        @Setting(doc = Authorities.DOC, optional = true) @Nullable
        Path ca) {
    /** The most paths that Couchbase reads in one request, and so from one version of a document. */
    private static final int MAX_PATHS = 16;

    /** What the plugin {@code couchbase} provides, through {@code META-INF/services}. */
    public interface Client {
        /** Makes one thread's table, which connects on first use. */
        LookupTable open(CouchbaseOptions options, Expression key);

        /** Tries the address, the login and the privilege to read, and says what worked. */
        String probe(CouchbaseOptions options) throws IOException;
    }

    public CouchbaseOptions {
        url.requireScheme("url", "couchbase", "couchbases");
        if (ca != null && !url.is("couchbases")) {
            throw new IllegalArgumentException("ca applies only to TLS. Start url with couchbases://, or remove ca.");
        }
        if (user.isEmpty()
                || password.reveal().isEmpty()
                || bucket.isEmpty()
                || scope.isEmpty()
                || collection.isEmpty()) {
            throw new IllegalArgumentException(
                    "one of user, password, bucket, scope and collection is empty. Fill it in.");
        }
        if (paths.size() > MAX_PATHS) {
            throw new IllegalArgumentException(
                    "paths has %d entries, and Couchbase reads at most %d at once. Remove paths to get the whole document."
                            .formatted(paths.size(), MAX_PATHS));
        }
        if (paths.containsValue("")) {
            throw new IllegalArgumentException("paths has an empty path. Write each like address.city or tags[0].");
        }
    }
}
