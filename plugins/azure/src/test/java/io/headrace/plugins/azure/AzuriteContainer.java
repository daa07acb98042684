package io.headrace.plugins.azure;

import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.options.BlobParallelUploadOptions;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import io.headrace.rig.Daemon;
import io.headrace.rig.Shelf;
import io.headrace.testkit.Relay;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A container on Azurite. */
public final class AzuriteContainer implements Shelf {
    private static final String KEY = "b3Blbi1zZXNhbWU=";
    private static final Supplier<Daemon> SERVER = Daemon.once(() -> {
        Daemon.program("node");
        Daemon server = new Daemon();
        server.environment.put("AZURITE_ACCOUNTS", "till:" + KEY);
        return server.start(
                Daemon.program("azurite-blob"),
                "--blobHost",
                "127.0.0.1",
                "--blobPort",
                "" + server.port,
                "--inMemoryPersistence",
                "--silent",
                "--disableTelemetry",
                "--skipApiVersionCheck");
    });
    private static final Supplier<BlobServiceClient> CLIENT = Daemon.once(() -> new BlobServiceClientBuilder()
            .connectionString(connectionString("127.0.0.1:" + SERVER.get().port))
            .httpClient(new JdkHttpClientBuilder(
                            java.net.http.HttpClient.newBuilder().version(java.net.http.HttpClient.Version.HTTP_1_1))
                    .build())
            .buildClient());

    private BlobContainerClient container;

    @Override
    public Relay open(String name) throws IOException {
        container = CLIENT.get().createBlobContainer(name);
        return new Relay(SERVER.get().port, text -> text.contains("<BlockList"));
    }

    /** The server's own address, which bypasses the relay. */
    public static String serverAddress() {
        return "127.0.0.1:" + SERVER.get().port;
    }

    @Override
    public String keys(String address) {
        return "type: azure-blob, container: %s, connectionString: '%s'"
                .formatted(container.getBlobContainerName(), connectionString(address));
    }

    /** The same keys with a shared access signature in place of the account's key. */
    public String signed(String keys) {
        return keys.replace(
                "DefaultEndpointsProtocol=http;AccountName=till;AccountKey=" + KEY,
                "SharedAccessSignature="
                        + container.generateSas(new BlobServiceSasSignatureValues(
                                OffsetDateTime.now(ZoneOffset.UTC).plusHours(1),
                                BlobContainerSasPermission.parse("racwdl"))));
    }

    @Override
    public Map<String, String> mistakes(String keys) {
        return Map.of(
                keys.replace(KEY, Subject.WRONG_SECRET),
                "Check connectionString",
                keys.replace(container.getBlobContainerName(), "lost"),
                "/till/lost: it does not exist");
    }

    @Override
    public void put(String path, byte[] bytes) {
        container
                .getBlobClient(path)
                .uploadWithResponse(
                        new BlobParallelUploadOptions(BinaryData.fromBytes(bytes)).setMetadata(Shelf.metadata()),
                        null,
                        null);
    }

    @Override
    public byte[] get(String path) {
        return container.getBlobClient(path).downloadContent().toBytes();
    }

    @Override
    public void delete(String path) {
        container.getBlobClient(path).delete();
    }

    @Override
    public List<String> paths() {
        return container.listBlobs().stream().map(BlobItem::getName).sorted().toList();
    }

    @Override
    public Map<String, String> attributes(String path) {
        return Map.of(
                "Name",
                path,
                "Content-Type",
                "application/octet-stream",
                "size",
                "\\d+",
                "ETag",
                "\\w+",
                "Last-Modified",
                ".* GMT",
                "colour",
                "blue");
    }

    private static String connectionString(String address) {
        return "DefaultEndpointsProtocol=http;AccountName=till;AccountKey=" + KEY + ";BlobEndpoint=http://" + address
                + "/till";
    }
}
