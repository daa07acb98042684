package io.headrace.plugins.jdbc;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.config.StandIns;
import io.headrace.kit.table.Vendor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.BatchUpdateException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Which database, and as whom. */
public record Database(
        @Setting(doc = "The JDBC URL, such as jdbc:postgresql://host/database. It takes the driver's parameters.")
        Url url,

        @Setting(doc = "The user to connect as.", optional = true) @Nullable
        String user,

        @Setting(doc = "That user's password.", optional = true) @Nullable
        Secret password)
        implements Inlined {
    private static final Map<Vendor, Map<String, String>> DEFAULTS = Map.of(
            // Values go as text of no stated type, which the server reads as its column's.
            Vendor.POSTGRESQL,
                    Map.of(
                            "ApplicationName",
                            "headrace",
                            "tcpKeepAlive",
                            "true",
                            "stringtype",
                            "unspecified",
                            "binaryTransfer",
                            "false",
                            "reWriteBatchedInserts",
                            "true"),
            Vendor.MYSQL,
                    Map.of(
                            "tinyInt1isBit",
                            "false",
                            "yearIsDateType",
                            "false",
                            "useBulkStmts",
                            "false",
                            "useBulkStmtsForInserts",
                            "false",
                            "rewriteBatchedStatements",
                            "true",
                            "allowLocalInfile",
                            "false"),
            Vendor.SQLITE, Map.of("busy_timeout", "30000", "transaction_mode", "IMMEDIATE"),
            Vendor.OTHER, Map.of());

    /** Snowflake's driver has no java.time, so its times are read as text, whose formats these settings fix. */
    private static final Map<String, String> SNOWFLAKE = Map.of(
            "DATE_OUTPUT_FORMAT", "YYYY-MM-DD",
            "TIME_OUTPUT_FORMAT", "HH24:MI:SS.FF9",
            "TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF9",
            "TIMESTAMP_LTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM",
            "TIMESTAMP_TZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM",
            // Otherwise the driver reports a NUMBER(38, 0) as a BIGINT, which cannot hold it.
            "JDBC_TREAT_DECIMAL_AS_INT", "false",
            // Otherwise the driver asks each cloud's metadata service where it runs.
            "disablePlatformDetection", "true");

    static {
        // This driver would log each error that it throws, values and all.
        System.getProperties().putIfAbsent("mariadb.logging.disable", "true");
    }

    public Vendor vendor() {
        return url.vendor();
    }

    /** What a writing target locks as a whole, which is only a SQLite file. */
    public Optional<String> lock() {
        return vendor() == Vendor.SQLITE ? Optional.of(url.toString()) : Optional.empty();
    }

    /** Checks a config's URL. */
    public void require(String examples, Vendor... allowed) {
        if (!List.of(allowed).contains(vendor()) && !StandIns.areIn(url.reveal())) {
            throw new IllegalArgumentException("url is " + url + ", and this type needs " + examples + ".");
        }
    }

    /** Opens a session for reading. A missing SQLite file is not created, since that would hide a wrong path. */
    public SqlSession openExisting() throws SQLException {
        if (file().filter(Files::notExists).isPresent()) {
            throw new SQLException("the file does not exist. Check the path.");
        }
        return open(Map.of());
    }

    /** The session's values have one spelling, whatever the server's settings. */
    public SqlSession open(Map<String, String> extra) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(requireNonNull(DEFAULTS.get(vendor())));
        if (url.reveal().startsWith("jdbc:snowflake:")) {
            properties.putAll(SNOWFLAKE);
        }
        properties.putAll(extra);
        Optional.ofNullable(user).ifPresent(name -> properties.put("user", name));
        Optional.ofNullable(password).ifPresent(secret -> properties.put("password", secret.reveal()));
        String address = url.reveal().replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
        SqlSession session = new SqlSession(vendor(), DriverManager.getConnection(address, properties));
        try {
            if (vendor() == Vendor.POSTGRESQL) {
                session.execute(
                        "SET TimeZone = 'UTC'; SET IntervalStyle = 'postgres'; SET bytea_output = 'hex'; SET extra_float_digits = 3");
            } else if (vendor() == Vendor.MYSQL) {
                session.execute("SET time_zone = '+00:00', net_write_timeout = 3600");
            }
            return session;
        } catch (SQLException e) {
            session.close();
            throw e;
        }
    }

    /** The failure in words for the operator, with no secret in them. */
    public IOException failure(SQLException cause) {
        String message = describe(cause);
        if (message.startsWith("No suitable driver") || message.startsWith("Unable to parse URL")) {
            return new IOException("no driver takes the URL " + url
                    + ". Check it, or put its driver's jar in the folder drivers, beside bin.");
        }
        message = message.replace(url.reveal(), url.toString());
        String secret = url.parameter("password").orElse("");
        return new IOException(url + ": " + (secret.isEmpty() ? message : message.replace(secret, "...")));
    }

    /** The server's own words, on one line and without the number of the connection, which differs at each try. */
    public static String describe(SQLException failure) {
        SQLException root = failure instanceof BatchUpdateException && failure.getNextException() != null
                ? failure.getNextException()
                : failure;
        return String.valueOf(root.getMessage())
                .replaceAll("\\s+", " ")
                .replaceFirst("^(ERROR: |\\(conn=\\d+\\) )", "");
    }

    /** The file of a SQLite database. */
    Optional<Path> file() {
        String file = url.toString().replaceFirst("^jdbc:sqlite:", "");
        return vendor() == Vendor.SQLITE && file.startsWith("/") ? Optional.of(Path.of(file)) : Optional.empty();
    }
}
