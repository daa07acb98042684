package io.headrace.plugins.azure;

import com.azure.core.http.HttpClient;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.RequestRetryOptions;
import com.azure.storage.common.policy.RetryPolicyType;
import com.azure.storage.file.datalake.DataLakeFileSystemClient;
import com.azure.storage.file.datalake.DataLakeFileSystemClientBuilder;
import com.azure.storage.file.datalake.models.DataLakeStorageException;
import io.headrace.engine.Names;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.remote.Remote;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A container of blobs. */
public record BlobContainer(
        @Setting(doc = "The storage account's connection string, with an AccountKey or a SharedAccessSignature.")
        Secret connectionString,

        @Setting(doc = "The container, which Data Lake Storage calls a file system.")
        String container)
        implements Inlined {
    /** The JDK's clients cannot be closed, so all share one. */
    private static final class SharedClient {
        static final HttpClient HTTP = new JdkHttpClientBuilder(
                        java.net.http.HttpClient.newBuilder().version(java.net.http.HttpClient.Version.HTTP_1_1))
                .connectionTimeout(Duration.ofSeconds(5))
                .responseTimeout(Remote.TIMEOUT)
                .readTimeout(Remote.TIMEOUT)
                .build();
    }

    public BlobContainer {
        if (!container.matches("\\$?[a-z0-9][a-z0-9-]{2,62}")) {
            throw new IllegalArgumentException("container: " + Names.quote(container)
                    + " is not a container's name. Use 3 to 63 small letters, digits and hyphens.");
        }
    }

    /** Makes a client without contacting Azure. A connection string that cannot be used is an {@link IllegalArgumentException}. */
    BlobContainerClient client() {
        try {
            // The client decodes the key only when it signs a request.
            part("AccountKey").ifPresent(Base64.getDecoder()::decode);
            return new BlobContainerClientBuilder()
                    .connectionString(connectionString.reveal().strip())
                    .containerName(container)
                    .httpClient(SharedClient.HTTP)
                    .addPolicy(new TimeoutPolicy())
                    .retryOptions(retries())
                    .buildClient();
        } catch (RuntimeException e) { // The client's message is left out, since it may quote the key.
            throw new IllegalArgumentException(
                    "connectionString is not one. Copy it whole from the account's access keys, or from a shared access signature.");
        }
    }

    /** The same container as a Data Lake file system. The client finds that API's host from the Blob API's. */
    DataLakeFileSystemClient fileSystem() {
        DataLakeFileSystemClientBuilder builder =
                new DataLakeFileSystemClientBuilder().endpoint(client().getBlobContainerUrl());
        if (signature().isEmpty()) {
            builder.credential(StorageSharedKeyCredential.fromConnectionString(
                    connectionString.reveal().strip()));
        } else {
            builder.sasToken(signature());
        }
        return builder.httpClient(SharedClient.HTTP)
                .addPolicy(new TimeoutPolicy())
                .retryOptions(retries())
                .buildClient();
    }

    private static RequestRetryOptions retries() {
        return new RequestRetryOptions(
                RetryPolicyType.EXPONENTIAL, 3, null, Duration.ofMillis(100), Duration.ofSeconds(1), null);
    }

    /** What a URL needs after it to be read with the same rights. */
    String signature() {
        return part("SharedAccessSignature")
                .map(query -> query.startsWith("?") ? query : "?" + query)
                .orElse("");
    }

    private Optional<String> part(String name) {
        return Pattern.compile("(?i)" + name + "=([^;]+)")
                .matcher(connectionString.reveal())
                .results()
                .map(found -> found.group(1).strip())
                .findFirst();
    }

    Remote remote() {
        return new Remote("The container " + client().getBlobContainerUrl(), BlobContainer::explain);
    }

    private static @Nullable String explain(Throwable failure) {
        if (failure instanceof TimeoutPolicy.Unanswered) {
            return Remote.SILENT;
        }
        if (failure instanceof BlobStorageException refusal) {
            return explain(refusal.getStatusCode(), Objects.toString(refusal.getErrorCode(), null));
        }
        return failure instanceof DataLakeStorageException refusal
                ? explain(refusal.getStatusCode(), refusal.getErrorCode())
                : null;
    }

    private static String explain(int status, @Nullable String errorCode) {
        String code = errorCode == null ? "status " + status : errorCode;
        return switch (code) {
            case "AuthorizationPermissionMismatch" ->
                "the signature lacks a right. A source needs read and list, and delete and write to archive; a target needs all four.";
            case "ContainerNotFound", "FilesystemNotFound" -> "it does not exist. Create it, or check its name.";
            case "HierarchicalNamespaceNotEnabled", "EndpointUnsupportedAccountFeatures" ->
                "the account has no hierarchical namespace. Remove dataLake.";
            default ->
                status == 401 || status == 403
                        ? "it refused the login (" + code + "). Check connectionString, its rights and its expiry."
                        : "it answered " + code
                                + (status >= 500
                                        ? ". It is tried again."
                                        : ". Check connectionString and the account's settings.");
        };
    }
}
