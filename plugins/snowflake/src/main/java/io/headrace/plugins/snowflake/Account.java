package io.headrace.plugins.snowflake;

import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.function.BiConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import net.snowflake.client.api.driver.SnowflakeDriver;
import org.jspecify.annotations.Nullable;

/** A Snowflake account, and how to log in to it. */
public record Account(
        @Setting(doc = "The account, such as https://myorg-myaccount.snowflakecomputing.com.")
        ServerUrl url,

        @Setting(doc = "The user to log in as.") String user,

        @Setting(
                doc = "That user's password or programmatic access token. With privateKey, it is the key's passphrase.",
                optional = true)
        @Nullable
        Secret password,

        @Setting(doc = "A PEM file with the user's private key, for key-pair authentication.", optional = true)
        @Nullable
        Path privateKey,

        @Setting(doc = "The database that has the tables.") String database,

        @Setting(doc = "The warehouse that unloads them. Left out, it is the user's default.", optional = true)
        @Nullable
        String warehouse,

        @Setting(doc = "The role to use. Left out, it is the user's default.", optional = true) @Nullable
        String role)
        implements Inlined {
    /** The driver's code for a server that it could not reach. */
    private static final int NETWORK_ERROR = 200015;

    private static final int NO_WAREHOUSE = 606;

    /** The driver would log each failure that it throws. The field keeps the logger, and so its level, alive. */
    private static final Logger DRIVER_LOG = Logger.getLogger("net.snowflake");

    static {
        DRIVER_LOG.setLevel(Level.OFF);
    }

    public Account {
        url.requireScheme("url", "https", "http");
        if (password == null && privateKey == null) {
            throw new IllegalArgumentException("Snowflake needs a login. Set password or privateKey.");
        }
    }

    Connection connect() throws SQLException {
        Properties properties = new Properties();
        BiConsumer<String, @Nullable Object> set =
                (name, value) -> Optional.ofNullable(value).ifPresent(given -> properties.put(name, given.toString()));
        set.accept("account", url.host().replaceFirst("\\..*", ""));
        set.accept("ssl", url.is("https") ? "on" : "off");
        set.accept("user", user);
        set.accept(privateKey == null ? "password" : "private_key_pwd", password == null ? null : password.reveal());
        set.accept("private_key_file", privateKey);
        set.accept("db", database);
        set.accept("warehouse", warehouse);
        set.accept("role", role);
        set.accept("application", "Headrace");
        // The driver would otherwise ask each cloud's metadata service where it runs, and retry for five minutes.
        set.accept("disablePlatformDetection", true);
        set.accept("loginTimeout", Remote.TIMEOUT.toSeconds());
        set.accept("maxHttpRetries", 1);
        set.accept("JDBC_QUERY_RESULT_FORMAT", "JSON");
        return new SnowflakeDriver().connect("jdbc:snowflake://" + url.host() + ":" + url.portOr(443), properties);
    }

    Remote remote() {
        return new Remote("Snowflake at " + url, Account::explain);
    }

    private static @Nullable String explain(Throwable failure) {
        if (!(failure instanceof SQLException refusal)) {
            return null;
        }
        String message =
                String.valueOf(refusal.getMessage()).replaceAll("\\s+", " ").replaceFirst("\\.? ?$", ".");
        int code = refusal.getErrorCode();
        if (code == NETWORK_ERROR) {
            return "it cannot be reached. Check url, and that the network allows the connection.";
        }
        return message
                + (code / 1000 == 390
                        ? " Check user, password or privateKey, and role."
                        : code == NO_WAREHOUSE
                                ? " Set warehouse, and grant the role USAGE on it."
                                : " The role needs USAGE on the warehouse, database and schema, SELECT on the tables, and READ and WRITE on the stage.");
    }
}
