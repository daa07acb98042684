package io.headrace.plugins.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import io.headrace.kit.files.FolderProbes;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Optional;
import org.apache.iceberg.catalog.SupportsNamespaces;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Tries a catalog and its warehouse. It creates neither, and not the tables in which a JDBC catalog keeps its lists. */
public final class LakeProbe {
    private LakeProbe() {}

    public static Optional<String> of(LakeOptions options) throws IOException {
        Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
        try (LakeCatalog lake = new LakeCatalog(options, scratch)) {
            if (options.url().isRest()) {
                int namespaces = lake.remote.call(() ->
                        ((SupportsNamespaces) lake.catalog()).listNamespaces().size());
                if (options.accessKey() != null) {
                    lake.remote.run(() -> tryKey(options, scratch));
                }
                return Optional.of("logged in, and listed " + namespaces + " namespaces. Writing was not tried");
            }
            String url = options.url().identity();
            if (url.startsWith(CatalogUrl.SQLITE)) {
                FolderProbes.writing(
                        Path.of(url.substring(CatalogUrl.SQLITE.length())).resolveSibling(""));
            } else {
                lake.remote.run(() -> logIn(options));
            }
            if (options.folder().isPresent()) {
                return FolderProbes.writing(options.folder().get())
                        .map(folder -> "the catalog can be opened, and " + folder);
            }
            lake.remote.run(() -> list(options, scratch));
            return Optional.of("the catalog can be opened, and the warehouse can be listed. Writing was not tried");
        }
    }

    private static void logIn(LakeOptions options) throws SQLException {
        LakeCatalog.loadDrivers();
        DriverManager.getConnection(
                        options.url().identity(),
                        options.user(),
                        options.password() == null ? null : options.password().reveal())
                .close();
    }

    private static void list(LakeOptions options, Path scratch) {

        String[] bucketAndPrefix =
                (requireNonNull(options.warehouse()).location().substring("s3://".length()) + "/").split("/", 2);
        try (S3Client s3 = s3(options, scratch)) {
            s3.listObjectsV2(ask ->
                    ask.bucket(bucketAndPrefix[0]).prefix(bucketAndPrefix[1]).maxKeys(1));
        }
    }

    /** A REST catalog chooses the bucket, so only the key itself can be tried. A right key need not be allowed to list buckets. */
    private static void tryKey(LakeOptions options, Path scratch) {
        try (S3Client s3 = s3(options, scratch)) {
            s3.listBuckets();
        } catch (S3Exception e) {
            if (!"AccessDenied".equals(e.awsErrorDetails().errorCode())) {
                throw e;
            }
        }
    }

    private static S3Client s3(LakeOptions options, Path scratch) {
        S3Clients clients = new S3Clients();
        clients.initialize(options.properties(scratch));
        return clients.s3();
    }
}
