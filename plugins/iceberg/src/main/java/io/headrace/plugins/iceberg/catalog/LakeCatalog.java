package io.headrace.plugins.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Disk;
import io.headrace.kit.Digests;
import io.headrace.kit.IoErrors;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.table.TableName;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;

/** A connection to a catalog, which is made when it is first needed. For one thread at a time. */
public final class LakeCatalog implements AutoCloseable {
    /** Uses {@link LakeIO} even if the server names another class, since the others need Hadoop or list no new files. */
    private static final class RestCatalog extends RESTCatalog {
        @Override
        protected RESTSessionCatalog newSessionCatalog(Function<Map<String, String>, RESTClient> clients) {
            return new RESTSessionCatalog(clients, (session, properties) -> {
                LakeIO io = new LakeIO();
                io.initialize(properties);
                return io;
            });
        }
    }

    /** Leaves room for a hash within the 255 bytes of a file name. */
    private static final int MAX_FOLDER_CHARS = 100;

    private static final Map<CatalogUrl, Object> SET_UP_LOCKS = new ConcurrentHashMap<>();

    public final Remote remote;
    private final LakeOptions options;
    private final Path scratch;
    private @Nullable Catalog catalog;

    public LakeCatalog(LakeOptions options, Path scratch) {
        this.options = options;
        this.scratch = scratch;
        this.remote = new Remote("The Iceberg catalog " + options.url(), this::explain);
    }

    /** Connects, so that a wrong address shows before the first record. */
    public Catalog catalog() throws IOException {
        if (catalog == null) {
            loadDrivers();
            if (options.folder().isPresent()) {
                new Disk().createFolder(options.folder().get());
            }
            Catalog opened = options.url().isRest() ? new RestCatalog() : new JdbcCatalog();
            // Flows that start together would each create a JDBC catalog's tables, and all but one would fail.
            synchronized (SET_UP_LOCKS.computeIfAbsent(options.url(), unused -> new Object())) {
                opened.initialize(options.catalogName(), options.properties(scratch));
            }
            catalog = opened;
        }
        return catalog;
    }

    public @Nullable Table load(TableName name) throws IOException {
        try {
            return catalog().loadTable(TableIdentifier.of(name.schema(), name.table()));
        } catch (NoSuchTableException | NoSuchNamespaceException absent) {
            return null;
        } catch (BadRequestException e) {
            throw refusal(name, e);
        } catch (ServiceFailureException e) {
            throw failure(name, e);
        }
    }

    /** Creates a table, and its namespace if need be. */
    public Table create(TableName name, Schema schema, Map<String, String> properties) throws IOException {
        SupportsNamespaces namespaces = (SupportsNamespaces) catalog();
        try {
            if (!namespaces.namespaceExists(Namespace.of(name.schema()))) {
                namespaces.createNamespace(Namespace.of(name.schema()));
            }
            Catalog.TableBuilder table = catalog()
                    .buildTable(TableIdentifier.of(name.schema(), name.table()), schema)
                    .withProperties(properties);
            if (!options.url().isRest()) {
                table.withLocation(
                        options.warehouse() + "/" + folderName(name.schema()) + "/" + folderName(name.table()));
            }
            return table.create();
        } catch (BadRequestException e) {
            throw refusal(name, e);
        } catch (ServiceFailureException e) {
            throw failure(name, e);
        }
    }

    @Override
    public void close() {
        Remote.close((AutoCloseable) catalog);
    }

    /** A name may come from a record, so only plain characters reach a path. A hash keeps the changed names apart. */
    private static String folderName(String name) {
        String plain = name.replaceAll("[^A-Za-z0-9_-]", "_");
        return plain.equals(name) && name.length() <= MAX_FOLDER_CHARS
                ? name
                : plain.substring(0, Math.min(plain.length(), MAX_FOLDER_CHARS)) + "-"
                        + HexFormat.of().formatHex(Digests.sha256().digest(name.getBytes(UTF_8)), 0, 8);
    }

    private static RecordFault refusal(TableName name, BadRequestException cause) {
        return new RecordFault(
                "TABLE_NAME_INVALID",
                "The catalog refuses the table " + Names.quote(name.toString()) + ": " + cause.getMessage()
                        + ". Set the target's table and schema.");
    }

    /** Some servers report a name that they do not allow as a fault of their own. */
    private static IOException failure(TableName name, ServiceFailureException cause) {
        return new Remote.Trouble("it fails on the table " + Names.quote(name.toString()) + " (" + cause.getMessage()
                + "). If it does not allow that name, set the target's table and schema.");
    }

    private @Nullable String explain(Throwable failure) {
        if (failure instanceof NotAuthorizedException || failure instanceof ForbiddenException) {
            return "it refused the login. Check token or catalogProperties, and the rights that they give.";
        }
        if (failure instanceof SQLException e && String.valueOf(e.getSQLState()).startsWith("28")) {
            return "it refused the login. Check user and password.";
        }
        if (failure instanceof SQLException
                && String.valueOf(failure.getMessage()).contains(options.url().identity())) {
            return "the driver cannot use that URL. Check catalog."; // The driver's own words would show a password.
        }
        if (failure instanceof NoSuchTableException) {
            return "another program has dropped a table, so the target starts again.";
        }
        if (failure instanceof CommitFailedException || failure instanceof AlreadyExistsException) {
            return "another writer has just changed a table, so the records are written again.";
        }
        if (failure instanceof AwsServiceException e && e.awsErrorDetails() != null) {
            return "S3 answered " + requireNonNullElse(e.awsErrorDetails().errorCode(), e.statusCode())
                    + ". Check the bucket, region, accessKey and secretKey.";
        }
        if (failure instanceof SdkClientException) {
            return "S3 cannot be used: "
                    + String.valueOf(failure.getMessage()).replaceFirst("(?s)( from | \\(SDK).*", "")
                    + ". Check endpoint, region, accessKey and secretKey.";
        }
        return failure instanceof FileSystemException ? IoErrors.describe(failure) : null;
    }

    /** DriverManager looks for drivers only once, and not among a plugin's jars. */
    static void loadDrivers() {
        ServiceLoader.load(java.sql.Driver.class, LakeCatalog.class.getClassLoader())
                .forEach(driver -> {});
    }
}
