package io.headrace.plugins.debezium;

import io.headrace.engine.config.Secret;
import java.util.List;
import java.util.Map;

/** Configs for the tests that call the plugin's classes without a server. */
public final class Configs {
    private Configs() {}

    public static DebeziumConfig of(
            Connector connector,
            int port,
            String database,
            String user,
            String password,
            String table,
            Map<String, Secret> properties) {
        return new DebeziumConfig(
                connector,
                "127.0.0.1",
                port,
                database,
                user,
                Secret.parse(password),
                List.of(table),
                List.of(),
                null,
                true,
                null,
                null,
                properties);
    }
}
