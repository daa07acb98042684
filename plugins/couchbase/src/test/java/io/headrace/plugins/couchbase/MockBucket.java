package io.headrace.plugins.couchbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.couchbase.mock.Bucket;
import com.couchbase.mock.BucketConfiguration;
import com.couchbase.mock.CouchbaseMock;
import com.couchbase.mock.memcached.MemcachedServer;
import com.couchbase.mock.memcached.Storage;
import java.util.List;
import java.util.stream.StreamSupport;

/** The bucket {@code shop} in Couchbase's own mock server, which binds every interface. Use it only under {@link LoopbackOnly}. */
final class MockBucket implements AutoCloseable {
    static final String PASSWORD = "right-password";

    private final CouchbaseMock mock;
    private final Bucket bucket;

    MockBucket() throws Exception {
        BucketConfiguration config = new BucketConfiguration();
        config.name = "shop";
        config.password = PASSWORD;
        config.hostname = "127.0.0.1";
        config.numNodes = 1;
        config.numReplicas = 0;
        config.numVBuckets = 16;
        mock = new CouchbaseMock(0, List.of(config));
        mock.start();
        mock.waitForStartup();
        bucket = mock.getBuckets().get("shop");
        node().setCccpEnabled(true);
        node().setSaslMechanisms(List.of("SCRAM-SHA512"));
    }

    MemcachedServer node() {
        return bucket.getServers()[0];
    }

    /** The mock's only user has the bucket's name. */
    String keys() {
        return "url: 'couchbase://127.0.0.1:%d', user: shop, password: %s, bucket: shop"
                .formatted(node().getPort(), PASSWORD);
    }

    /** Returns the document's CAS value. */
    String put(String key, String document) {
        bucket.storeItem(key, document.getBytes(UTF_8));
        return StreamSupport.stream(
                        bucket.getMasterItems(Storage.StorageType.CACHE).spliterator(), false)
                .filter(item -> item.getKeySpec().key.equals(key))
                .map(item -> Long.toString(item.getCas()))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() {
        mock.stop();
    }
}
