package io.headrace.plugins.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.azure.core.util.Context;
import com.azure.core.util.polling.LongRunningOperationStatus;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.BlobDownloadHeaders;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.DeleteSnapshotsOptionType;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlobBeginCopyOptions;
import io.headrace.kit.files.ObjectStore;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.record.SentHeaders;
import io.headrace.kit.remote.Remote;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A container, through Microsoft's client. */
final class BlobStore implements ObjectStore {
    /** The wait for an answer includes the time to send the request, so a block gets twice the usual. */
    private static final Context UPLOAD = new Context("azure-response-timeout", Remote.TIMEOUT.multipliedBy(2));

    /** How often a download that breaks off is resumed. Each try may wait out a timeout. */
    private static final int MAX_RESUMES = 1;

    private final BlobContainerClient container;
    private final String signature;
    private final boolean withMetadata;
    private final boolean isTrusted;

    BlobStore(BlobContainer where, boolean withMetadata, boolean isTrusted) {
        this.container = where.client();
        this.signature = where.signature();
        this.withMetadata = withMetadata;
        this.isTrusted = isTrusted;
    }

    @Override
    public List<RemoteFile> list(String folder, boolean recursive) {
        ListBlobsOptions options =
                new ListBlobsOptions().setPrefix(folder).setDetails(new BlobListDetails().setRetrieveMetadata(true));
        return (recursive ? container.listBlobs(options, null) : container.listBlobsByHierarchy("/", options, null))
                .stream()
                        .filter(BlobStore::isFile)
                        .map(blob -> entry(
                                blob.getName(),
                                blob.getProperties().getContentLength(),
                                blob.getProperties().getLastModified(),
                                blob.getProperties().getETag()))
                        .toList();
    }

    @Override
    public @Nullable RemoteFile find(String name) {
        try {
            BlobProperties its = container.getBlobClient(name).getProperties();
            return entry(name, its.getBlobSize(), its.getLastModified(), its.getETag());
        } catch (BlobStorageException e) {
            if (e.getStatusCode() == 404) {
                return null;
            }
            throw e;
        }
    }

    @Override
    public Map<String, String> download(RemoteFile file, OutputStream out) throws AccessDeniedException {
        BlobDownloadHeaders its;
        try {
            its = container
                    .getBlobClient(file.path())
                    .downloadStreamWithResponse(
                            out,
                            null,
                            new DownloadRetryOptions().setMaxRetryRequests(MAX_RESUMES),
                            unchanged(file),
                            false,
                            null,
                            Context.NONE)
                    .getDeserializedHeaders();
        } catch (BlobStorageException e) {
            if (e.getStatusCode() != 403 && !BlobErrorCode.BLOB_ARCHIVED.equals(e.getErrorCode())) {
                throw e;
            }
            throw new AccessDeniedException(
                    urlOf(file.path()), null, "it may not be read, or is archived. Grant the right, or rehydrate it.");
        }
        if (!withMetadata) {
            return Map.of();
        }
        Map<String, String> attributes = BrokerMessage.attributes(
                "Name",
                file.path(),
                "size",
                file.size(),
                "isEncrypted",
                its.isServerEncrypted(),
                "Cache-Control",
                its.getCacheControl(),
                "Content-Disposition",
                its.getContentDisposition(),
                "Content-Encoding",
                its.getContentEncoding(),
                "Content-Length",
                file.size(),
                "Content-MD5",
                its.getContentMd5(),
                "Content-Type",
                its.getContentType(),
                "ETag",
                file.tag(),
                "Last-Modified",
                DateTimeFormatter.RFC_1123_DATE_TIME.format(its.getLastModified()));
        SentHeaders.addAdmitted(requireNonNullElse(its.getMetadata(), Map.of()), isTrusted, attributes);
        return attributes;
    }

    @Override
    public void delete(RemoteFile file) {
        try {
            container
                    .getBlobClient(file.path())
                    .deleteWithResponse(DeleteSnapshotsOptionType.INCLUDE, unchanged(file), null, Context.NONE);
        } catch (BlobStorageException e) {
            if (e.getStatusCode() != 404 && e.getStatusCode() != 412) {
                throw e;
            }
        }
    }

    @Override
    public void move(RemoteFile file, String to) throws IOException {
        BlobClient source = container.getBlobClient(file.path());
        LongRunningOperationStatus status = container
                .getBlobClient(to)
                .beginCopy(new BlobBeginCopyOptions(source.getBlobUrl() + signature)
                        .setPollInterval(Duration.ofMillis(50)))
                .waitForCompletion()
                .getStatus();
        if (!status.equals(LongRunningOperationStatus.SUCCESSFULLY_COMPLETED)) {
            throw new Remote.Trouble(file.path() + " could not be copied to " + to + ". It is tried again.");
        }
        delete(file);
    }

    @Override
    public String urlOf(String name) {
        return container.getBlobContainerUrl() + "/" + name;
    }

    @Override
    public String begin(String name) {
        return UUID.randomUUID().toString();
    }

    /** The ids of a blob's blocks must all be of one length. */
    @Override
    public String upload(String name, String upload, UploadPart part) throws IOException {
        String id = Base64.getEncoder().encodeToString((upload + (100_000 + part.number())).getBytes(UTF_8));
        container
                .getBlobClient(name)
                .getBlockBlobClient()
                .stageBlockWithResponse(
                        id,
                        new ByteArrayInputStream(part.bytes().get().readAllBytes()),
                        part.length(),
                        part.md5(),
                        null,
                        null,
                        UPLOAD);
        return id;
    }

    @Override
    public boolean publish(String name, String upload, List<String> parts) {
        try {
            container.getBlobClient(name).getBlockBlobClient().commitBlockList(parts, true);
            return true;
        } catch (BlobStorageException e) {
            if (BlobErrorCode.INVALID_BLOCK_LIST.equals(e.getErrorCode())) {
                return false;
            }
            throw e;
        }
    }

    /** The client holds nothing of its own. */
    @Override
    public void close() {}

    /** Data Lake Storage lists its directories as empty blobs. */
    private static boolean isFile(BlobItem blob) {
        return !Boolean.TRUE.equals(blob.isPrefix())
                && (blob.getMetadata() == null
                        || !"true".equals(blob.getMetadata().get("hdi_isfolder")));
    }

    private static RemoteFile entry(String name, long size, OffsetDateTime modified, String tag) {
        return new RemoteFile(name, size, modified.toInstant().toEpochMilli(), tag.replace("\"", ""));
    }

    private static BlobRequestConditions unchanged(RemoteFile file) {
        return new BlobRequestConditions().setIfMatch("\"" + file.tag() + "\"");
    }
}
