package io.headrace.plugins.iceberg.catalog;

import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.config.StandIn;
import io.headrace.kit.config.StandIns;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.HttpClientProperties;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.jspecify.annotations.Nullable;

/** How to reach a catalog and its storage. */
public record LakeOptions(
        @Setting(
                doc =
                        "Where the tables are stored: a folder, or a URL such as s3://bucket/lake. With a REST catalog, it is the warehouse as that catalog names it.",
                optional = true)
        @Nullable
        Warehouse warehouse,

        @Setting(
                doc =
                        "The URL of a REST catalog, or of a JDBC catalog in PostgreSQL or SQLite. Left out, it is the SQLite file catalog.db in the warehouse folder.",
                optional = true)
        @Nullable
        @StandIn(before = "https://")
        CatalogUrl catalog,

        @Setting(
                doc = "The name under which a JDBC catalog lists the tables. Readers must use the same name.",
                fallback = "headrace")
        String catalogName,

        @Setting(doc = "The user of a JDBC catalog.", optional = true) @Nullable
        String user,

        @Setting(doc = "That user's password.", optional = true) @Nullable
        Secret password,

        @Setting(doc = "The bearer token for a REST catalog.", optional = true) @Nullable
        Secret token,

        @Setting(
                doc =
                        "The region of S3. Left out, it is us-east-1 with an endpoint, and otherwise found as Amazon's tools find it.",
                optional = true)
        @Nullable
        String region,

        @Setting(doc = "The URL of a server to use instead of Amazon's S3.", optional = true) @Nullable
        ServerUrl endpoint,

        @Setting(
                doc =
                        "The id of an access key for S3. Left out, the REST catalog supplies credentials, or they are found as Amazon's tools find them.",
                optional = true)
        @Nullable
        String accessKey,

        @Setting(doc = "That key's secret.", optional = true) @Nullable
        Secret secretKey,

        @Setting(doc = "More of Iceberg's own catalog properties, such as credential and scope for OAuth 2.")
        Map<String, Secret> catalogProperties)
        implements Inlined {
    public LakeOptions {
        boolean isRest = catalog != null && catalog.isRest();
        if (!isRest && warehouse == null) {
            throw new IllegalArgumentException(
                    "warehouse is missing. Name a folder for the tables, such as warehouse: lake.");
        }
        if (!isRest
                && warehouse != null
                && !warehouse.isFolder()
                && (catalog == null || !warehouse.text().startsWith("s3://"))) {
            throw new IllegalArgumentException(
                    warehouse.text().startsWith("s3://")
                            ? "a warehouse in S3 needs a catalog. Set catalog, for example to jdbc:sqlite:catalog.db."
                            : "the warehouse must be a folder or an s3:// URL.");
        }
        if ((accessKey == null) != (secretKey == null)) {
            throw new IllegalArgumentException("set both accessKey and secretKey, or neither.");
        }
        boolean isKindKnown = catalog == null || !StandIns.areIn(catalog.identity());
        if (isKindKnown && (isRest ? user != null || password != null : token != null)) {
            throw new IllegalArgumentException(
                    "a REST catalog takes a token, and a JDBC catalog a user and a password. Remove the other setting.");
        }
        Optional.ofNullable(endpoint).ifPresent(url -> url.requireScheme("endpoint", "http", "https"));
    }

    CatalogUrl url() {
        return catalog != null ? catalog : new CatalogUrl(CatalogUrl.SQLITE + warehouse + "/catalog.db");
    }

    /** The local folder that holds the tables, if there is one. */
    public Optional<Path> folder() {
        return Optional.ofNullable(warehouse)
                .filter(place -> place.isFolder() && !url().isRest())
                .map(place -> Path.of(place.location()));
    }

    /** The settings in Iceberg's words. {@code scratch} is a local folder for {@link LakeIO}. */
    Map<String, String> properties(Path scratch) {
        Map<String, @Nullable Object> all = new HashMap<>();
        all.put(CatalogProperties.URI, url().identity());
        all.put(
                CatalogProperties.WAREHOUSE_LOCATION,
                warehouse != null && url().isRest() ? warehouse.text() : warehouse);
        all.put(CatalogProperties.FILE_IO_IMPL, LakeIO.class.getName());
        all.put(LakeIO.SCRATCH, scratch);
        all.put("rest-metrics-reporting-enabled", false);
        all.put("rest.client.connection-timeout-ms", Remote.TIMEOUT.toMillis());
        all.put("rest.client.socket-timeout-ms", Remote.TIMEOUT.toMillis());
        all.put("rest.client.max-retries", 1); // The flow retries, and shows why.
        all.put("token", token);
        all.put("jdbc.schema-version", "V1");
        all.put("jdbc.user", user);
        all.put("jdbc.password", password);
        all.put("jdbc.socketTimeout", Remote.TIMEOUT.toSeconds());
        all.put("jdbc.busy_timeout", Remote.TIMEOUT.toMillis());
        all.put("jdbc.synchronous", "EXTRA");
        all.put(AwsClientProperties.CLIENT_REGION, region == null && endpoint != null ? "us-east-1" : region);
        all.put(HttpClientProperties.CLIENT_TYPE, HttpClientProperties.CLIENT_TYPE_URLCONNECTION);
        all.put(S3FileIOProperties.CLIENT_FACTORY, S3Clients.class.getName());
        all.put(S3FileIOProperties.CHECKSUM_ENABLED, true);
        all.put(S3FileIOProperties.ENDPOINT, endpoint == null ? null : endpoint.uri());
        all.put(S3FileIOProperties.PATH_STYLE_ACCESS, endpoint == null ? null : "true");
        all.put(S3FileIOProperties.ACCESS_KEY_ID, accessKey);
        all.put(S3FileIOProperties.SECRET_ACCESS_KEY, secretKey);
        all.put(S3FileIOProperties.S3_RETRY_NUM_RETRIES, 2);
        all.put(S3FileIOProperties.STAGING_DIRECTORY, scratch.resolve(LakeIO.UPLOADS));
        all.putAll(catalogProperties);
        Map<String, String> given = new HashMap<>();
        all.forEach((name, value) -> {
            if (value != null) {
                given.put(name, value instanceof Secret secret ? secret.reveal() : value.toString());
            }
        });
        return given;
    }
}
