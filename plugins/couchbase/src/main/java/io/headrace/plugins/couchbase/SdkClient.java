package io.headrace.plugins.couchbase;

import io.headrace.kit.expression.Expression;
import io.headrace.kit.lookup.CouchbaseOptions;
import io.headrace.kit.lookup.LookupTable;
import java.io.IOException;
import java.util.UUID;

/** The plugin's entry point. */
public final class SdkClient implements CouchbaseOptions.Client {
    @Override
    public LookupTable open(CouchbaseOptions options, Expression key) {
        return new DocumentTable(options, key);
    }

    /** Couchbase checks the privilege before it looks for the document, so a key that nothing has is enough. */
    @Override
    public String probe(CouchbaseOptions options) throws IOException {
        try (SharedCluster cluster = SharedCluster.acquire(options)) {
            cluster.read(collection -> collection.get("headrace-probe-" + UUID.randomUUID()));
        }
        return "logged in as %s, and can read %s.%s.%s"
                .formatted(options.user(), options.bucket(), options.scope(), options.collection());
    }
}
