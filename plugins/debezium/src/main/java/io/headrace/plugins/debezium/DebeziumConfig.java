package io.headrace.plugins.debezium;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of a {@code debezium} source. */
public record DebeziumConfig(
        @Setting(doc = "The kind of database. Its jars are the plugin debezium-<connector>.")
        Connector connector,

        @Setting(doc = "The server's name or address.", fallback = "localhost")
        String host,

        @Setting(
                doc = "The server's port. With 0, it is the database's usual one.",
                fallback = "0",
                min = "0",
                max = "65535")
        int port,

        @Setting(doc = "The database. MySQL, MariaDB and MongoDB do not need it.", optional = true) @Nullable
        String database,

        @Setting(doc = "The user to log in as. Only MongoDB can do without.", optional = true) @Nullable
        String user,

        @Setting(doc = "The user's password.", optional = true) @Nullable
        Secret password,

        @Setting(doc = "The tables or collections, such as dbo.orders or shop.*.")
        List<String> tables,

        @Setting(doc = "Tables to leave out, although tables matches them.")
        List<String> exclude,

        @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
        String stream,

        @Setting(doc = "Whether to read the rows that the tables already have.", fallback = "true")
        boolean fullLoad,

        @Setting(
                doc =
                        "Any text. Changing it has the source give up its place in the log, and start again from the present.",
                optional = true)
        @Nullable
        String reload,

        @Setting(
                doc =
                        "How long the log must be quiet for run --once to end. Left out, it is 30s for Oracle, SQL Server, Db2 and Informix, and otherwise 3s.",
                optional = true,
                min = "100ms")
        @Nullable
        Duration quietFor,

        @Setting(doc = "More of the connector's properties, by Debezium's names. Each value is treated as a secret.")
        Map<String, Secret> properties) {
    public DebeziumConfig {
        if (tables.isEmpty()) {
            throw new IllegalArgumentException("'tables' is required. Name at least one, as in [\"shop.*\"].");
        }
        for (String pattern : Stream.concat(tables.stream(), exclude.stream()).toList()) {
            if (!pattern.contains(".") || pattern.contains("%")) {
                throw new IllegalArgumentException(Names.quote(pattern) + " is not a table pattern. Write it with its "
                        + (connector.spansDatabases() ? "database" : "schema") + ", like shop.orders or shop.*.");
            }
        }
        if (database == null && !connector.spansDatabases()) {
            throw new IllegalArgumentException("'database' is required for " + connector.word() + ". Add it.");
        }
        if (user == null && connector != Connector.MONGODB) {
            throw new IllegalArgumentException("'user' is required for " + connector.word() + ". Add it.");
        }
        Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
        properties.keySet().forEach(ReservedProperties::refuse);
    }

    public int portOrUsual() {
        return port == 0 ? connector.usualPort : port;
    }

    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + portOrUsual();
    }

    /** The slow connectors poll a table or a log that the database fills some seconds after a commit. */
    public Duration quietPeriod() {
        boolean isPrompt = connector.marksCommits() || connector == Connector.MONGODB;
        return requireNonNullElse(quietFor, Duration.ofSeconds(isPrompt ? 3 : 30));
    }
}
