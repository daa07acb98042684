package io.headrace.plugins.debezium.embedded;

import static java.util.Objects.requireNonNull;

import io.headrace.plugins.debezium.Connector;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Translates a config into Debezium's properties. */
final class ConnectorProperties {
    static final String MONGO_ADDRESS = "mongodb.connection.string";

    private ConnectorProperties() {}

    /** The config's own {@code properties} come last, and so replace any that it is allowed to set. */
    static Map<String, String> of(DebeziumConfig config, String sourceId) {
        Connector connector = config.connector();
        Map<String, String> all = new HashMap<>();
        all.put("name", "headrace");
        // The schema history holds this prefix, so it must never change.
        all.put("topic.prefix", "headrace");
        all.put("connector.class", connector.className);
        all.put("snapshot.mode", config.fullLoad() ? "initial" : "no_data");
        all.put("provide.transaction.metadata", Boolean.toString(connector.marksCommits()));
        all.put("skipped.operations", "none");
        all.put("tombstones.on.delete", "false");
        all.put("extended.headers.enabled", "false");
        all.put("heartbeat.interval.ms", "500");
        all.put("poll.interval.ms", connector.marksCommits() || connector == Connector.MONGODB ? "20" : "500");
        all.put("errors.max.retries", "0");
        all.put("connection.validation.timeout.ms", "30000");
        String login = connector == Connector.MONGODB ? "mongodb." : "database.";
        if (config.user() != null) {
            all.put(login + "user", config.user());
        }
        if (config.password() != null) {
            all.put(login + "password", config.password().reveal());
        }
        if (connector == Connector.MONGODB) {
            addMongo(config, all);
        } else {
            addRelational(config, sourceId, all);
        }
        config.properties().forEach((name, value) -> all.put(name, value.reveal()));
        return all;
    }

    private static void addMongo(DebeziumConfig config, Map<String, String> all) {
        all.put(MONGO_ADDRESS, "mongodb://" + config.address() + "/?directConnection=true");
        all.put("collection.include.list", new TableFilter(config).regex());
        all.put("mongodb.server.selection.timeout.ms", "2000");
        all.put("mongodb.socket.timeout.ms", "60000");
        all.put("cursor.max.await.time.ms", "200");
        all.put("capture.mode", "change_streams_update_full_with_pre_image");
        if (config.database() != null) {
            all.put("capture.scope", "database");
            all.put("capture.target", config.database());
        }
    }

    private static void addRelational(DebeziumConfig config, String sourceId, Map<String, String> all) {
        all.put("database.hostname", config.host());
        all.put("database.port", Integer.toString(config.portOrUsual()));
        all.put("table.include.list", new TableFilter(config).regex());
        all.put("column.propagate.source.type", ".*");
        all.put("include.schema.changes", "true");
        all.put("schema.history.internal", HistoryStore.class.getName());
        switch (config.connector()) {
            case MYSQL, MARIADB -> {
                // A server drops the earlier of two readers that have the same id.
                all.put(
                        "database.server.id",
                        Integer.toString(ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE)));
                all.put("connect.keep.alive", "false");
                all.put("bigint.unsigned.handling.mode", "precise");
                all.put("enable.time.adjuster", "false");
                if (config.database() != null) {
                    all.put("database.include.list", "\\Q" + config.database() + "\\E");
                }
            }
            case POSTGRESQL -> {
                String name =
                        "headrace_dbz_" + sourceId.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
                name = name.substring(0, Math.min(name.length(), PostgresSlot.MAX_NAME_LENGTH));
                all.put("database.dbname", requireNonNull(config.database()));
                all.put("plugin.name", "pgoutput");
                all.put("slot.name", name);
                all.put("slot.max.retries", "0");
                all.put("status.update.interval.ms", "1000");
                all.put("publication.name", name);
                all.put("publication.autocreate.mode", "filtered");
                all.put("include.unknown.datatypes", "true");
                all.put("interval.handling.mode", "string");
            }
            case SQLSERVER -> all.put("database.names", requireNonNull(config.database()));
            default -> all.put("database.dbname", requireNonNull(config.database()));
        }
    }
}
