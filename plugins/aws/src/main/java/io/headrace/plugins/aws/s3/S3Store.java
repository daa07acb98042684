package io.headrace.plugins.aws.s3;

import io.headrace.kit.files.ObjectStore;
import io.headrace.kit.record.SentHeaders;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A bucket, through Amazon's client. */
final class S3Store implements ObjectStore {
    private static final List<String> HEADERS = List.of(
            "Cache-Control",
            "Content-Disposition",
            "Content-Encoding",
            "Content-Length",
            "Content-MD5",
            "Content-Range",
            "Content-Type",
            "ETag",
            "Expires",
            "Last-Modified");

    /**
     * A socket's timeout does not cover writing, so an upload to a frozen store would never end. A part has the time of
     * four answers, and what it takes at this rate.
     */
    private static final int SLOWEST_BYTES_PER_SECOND = 32 << 10;

    private final String bucket;
    private final boolean withMetadata;
    private final boolean isTrusted;
    private final S3Client client;

    S3Store(Bucket where, boolean withMetadata, boolean isTrusted) {
        this.bucket = where.bucket();
        this.withMetadata = withMetadata;
        this.isTrusted = isTrusted;
        // Many stores lack Amazon's newer checksums. Uploads carry an MD5 instead.
        this.client = where.account()
                .connect(S3Client.builder()
                        .forcePathStyle(where.account().endpoint() != null)
                        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED));
    }

    @Override
    public List<RemoteFile> list(String folder, boolean recursive) {
        return client
                .listObjectsV2Paginator(list -> list.bucket(bucket)
                        .prefix(folder)
                        .delimiter(recursive ? null : "/")
                        .encodingType(EncodingType.URL))
                .contents()
                .stream()
                .map(each -> new RemoteFile(
                        each.key(), each.size(), each.lastModified().toEpochMilli(), each.eTag()))
                .toList();
    }

    @Override
    public @Nullable RemoteFile find(String key) throws AccessDeniedException {
        try {
            HeadObjectResponse head =
                    client.headObject(ask -> ask.bucket(bucket).key(key));
            return new RemoteFile(key, head.contentLength(), head.lastModified().toEpochMilli(), head.eTag());
        } catch (S3Exception e) {
            if (e.statusCode() == 404) {
                return null;
            }
            throw refused(key, e);
        }
    }

    @Override
    public Map<String, String> download(RemoteFile file, OutputStream out) throws IOException {
        try (ResponseInputStream<GetObjectResponse> in =
                client.getObject(get -> get.bucket(bucket).key(file.path()).ifMatch(file.tag()))) {
            in.transferTo(out);
            Map<String, String> attributes = new LinkedHashMap<>();
            if (withMetadata) {
                attributes.put("Name", file.path());
                HEADERS.forEach(name -> in.response()
                        .sdkHttpResponse()
                        .firstMatchingHeader(name)
                        .ifPresent(text -> attributes.put(name, name.equals("ETag") ? text.replace("\"", "") : text)));
                SentHeaders.addAdmitted(in.response().metadata(), isTrusted, attributes);
            }
            return attributes;
        } catch (S3Exception e) {
            throw refused(file.path(), e);
        }
    }

    @Override
    public void delete(RemoteFile file) {
        try {
            client.deleteObject(delete -> delete.bucket(bucket).key(file.path()).ifMatch(file.tag()));
        } catch (S3Exception e) {
            if (e.statusCode() == 501) { // A store that has no conditional deletes.
                client.deleteObject(delete -> delete.bucket(bucket).key(file.path()));
            } else if (e.statusCode() != 404 && e.statusCode() != 412) {
                throw e;
            }
        }
    }

    @Override
    public void move(RemoteFile file, String to) {
        client.copyObject(copy -> copy.sourceBucket(bucket)
                .sourceKey(file.path())
                .copySourceIfMatch(file.tag())
                .destinationBucket(bucket)
                .destinationKey(to));
        delete(file);
    }

    @Override
    public String urlOf(String key) {
        return "s3://" + bucket + "/" + key;
    }

    @Override
    public String begin(String key) {
        return client.createMultipartUpload(create -> create.bucket(bucket).key(key))
                .uploadId();
    }

    @Override
    public String upload(String key, String upload, UploadPart part) {
        return client.uploadPart(
                        put -> put.bucket(bucket)
                                .key(key)
                                .uploadId(upload)
                                .partNumber(part.number())
                                .overrideConfiguration(call -> call.apiCallTimeout(Remote.TIMEOUT
                                        .multipliedBy(4)
                                        .plusSeconds(part.length() / SLOWEST_BYTES_PER_SECOND)))
                                .contentMD5(Base64.getEncoder().encodeToString(part.md5())),
                        RequestBody.fromContentProvider(part.bytes()::get, part.length(), "application/octet-stream"))
                .eTag();
    }

    @Override
    public boolean publish(String key, String upload, List<String> parts) {
        List<CompletedPart> all = IntStream.range(0, parts.size())
                .mapToObj(i -> CompletedPart.builder()
                        .partNumber(i + 1)
                        .eTag(parts.get(i))
                        .build())
                .toList();
        try {
            client.completeMultipartUpload(complete ->
                    complete.bucket(bucket).key(key).uploadId(upload).multipartUpload(each -> each.parts(all)));
            return true;
        } catch (S3Exception e) {
            if (e.awsErrorDetails() != null
                    && "NoSuchUpload".equals(e.awsErrorDetails().errorCode())) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void close() {
        client.close();
    }

    /** Throws the failure itself unless it is about this object alone. */
    private AccessDeniedException refused(String key, S3Exception failure) {
        if (failure.statusCode() != 403) {
            throw failure;
        }
        return new AccessDeniedException(
                urlOf(key),
                null,
                "it may not be read, or is in cold storage. Grant the account s3:GetObject, or restore it.");
    }
}
