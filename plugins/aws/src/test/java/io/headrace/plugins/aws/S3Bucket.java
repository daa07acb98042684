package io.headrace.plugins.aws;

import static org.awaitility.Awaitility.await;

import io.headrace.rig.Daemon;
import io.headrace.rig.Shelf;
import io.headrace.testkit.Relay;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A bucket on MinIO. */
public final class S3Bucket implements Shelf {
    private static final Supplier<Daemon> SERVER = Daemon.once(() -> {
        Daemon server = new Daemon();
        server.environment.putAll(Map.of(
                "MINIO_ROOT_USER",
                Aws.USER,
                "MINIO_ROOT_PASSWORD",
                Aws.SECRET,
                "MINIO_BROWSER",
                "off",
                "MINIO_UPDATE",
                "off",
                "HOME",
                server.folder.toString()));
        return server.start(Daemon.program("minio"), "server", "--address", "127.0.0.1:" + server.port, "data");
    });
    private static final Supplier<S3Client> CLIENT = Daemon.once(() -> {
        S3Client client = Aws.client(
                S3Client.builder()
                        .forcePathStyle(true)
                        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED),
                SERVER.get());
        await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(client::listBuckets);
        return client;
    });

    private String bucket;

    @Override
    public Relay open(String name) throws IOException {
        bucket = name;
        CLIENT.get().createBucket(create -> create.bucket(name));
        return new Relay(SERVER.get().port, text -> text.contains("<CompleteMultipartUpload"));
    }

    /** The server's own address, which bypasses the relay. */
    public static String serverAddress() {
        return "127.0.0.1:" + SERVER.get().port;
    }

    @Override
    public String keys(String address) {
        return "type: s3, bucket: " + bucket + ", " + Aws.keys(address);
    }

    @Override
    public Map<String, String> mistakes(String keys) {
        return Map.of(
                keys.replace(Aws.SECRET, Subject.WRONG_SECRET),
                "Check accessKey and secretKey",
                keys.replace("http://", "https://"),
                "does not answer in TLS",
                keys.replace(bucket, "lost"),
                "does not exist");
    }

    @Override
    public boolean takesSettle() {
        return false;
    }

    @Override
    public void put(String path, byte[] bytes) {
        CLIENT.get()
                .putObject(
                        put -> put.bucket(bucket)
                                .key(path)
                                .contentType("text/plain")
                                .cacheControl("no-store")
                                .metadata(Shelf.metadata()),
                        RequestBody.fromBytes(bytes));
    }

    @Override
    public byte[] get(String path) {
        return CLIENT.get()
                .getObjectAsBytes(get -> get.bucket(bucket).key(path))
                .asByteArray();
    }

    @Override
    public void delete(String path) {
        CLIENT.get().deleteObject(delete -> delete.bucket(bucket).key(path));
    }

    @Override
    public List<String> paths() {
        return CLIENT.get().listObjectsV2Paginator(list -> list.bucket(bucket)).contents().stream()
                .map(S3Object::key)
                .sorted()
                .toList();
    }

    @Override
    public Map<String, String> attributes(String path) {
        return Map.of(
                "Name",
                path,
                "Content-Type",
                "text/plain",
                "Cache-Control",
                "no-store",
                "Content-Length",
                "\\d+",
                "ETag",
                "\\w{32}",
                "Last-Modified",
                ".* GMT",
                "colour",
                "blue");
    }
}
