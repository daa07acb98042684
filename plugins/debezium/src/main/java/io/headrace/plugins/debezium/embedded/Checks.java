package io.headrace.plugins.debezium.embedded;

import static java.util.Objects.requireNonNull;

import io.debezium.config.Configuration;
import io.debezium.connector.common.BaseSourceConnector;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.spi.schema.DataCollectionId;
import io.headrace.kit.remote.Remote;
import io.headrace.plugins.debezium.Connector;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.io.IOException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigValue;

/** Has a connector check a config, without starting the engine. Nothing here changes the database. */
final class Checks {
    private final DebeziumConfig config;
    private final Map<String, String> properties;
    private final Failures failures;

    Checks(DebeziumConfig config, String sourceId) {
        this.config = config;
        this.properties = ConnectorProperties.of(config, sourceId);
        this.failures = new Failures(config);
    }

    /** Contacts no server. The connector's public {@code validate} would, so this calls its first half. */
    void requireValidSettings() {
        String problems;
        try {
            problems = inOwnLoader(() -> {
                Method validate = BaseSourceConnector.class.getDeclaredMethod("validateAllFields", Configuration.class);
                validate.setAccessible(true);
                return problems(((Map<?, ?>) validate.invoke(connector(), Configuration.from(properties))).values());
            });
        } catch (Exception e) {
            problems =
                    Remote.causes(e).reduce((outer, inner) -> inner).orElse(e).getMessage() + ".";
        }
        if (!problems.isEmpty()) {
            throw new IllegalArgumentException("the " + config.connector().word() + " connector refuses its settings: "
                    + failures.conceal(problems).replaceFirst("\\.$", "") + ". Correct this under 'properties'.");
        }
    }

    /** Returns the properties to start the engine with. It logs in first where the engine's own failure would say too little. */
    Map<String, String> prepare() throws IOException {
        try {
            return inOwnLoader(() -> {
                if (config.connector() == Connector.MONGODB
                        && !config.properties().containsKey(ConnectorProperties.MONGO_ADDRESS)) {
                    ReplicaSet.addName(properties);
                } else if (config.connector() == Connector.ORACLE
                        && !problems(connector().validate(properties).configValues())
                                .isEmpty()) {
                    // The validation drops the driver's reason, and this call throws it.
                    connector().getMatchingCollections(Configuration.from(properties));
                }
                return properties;
            });
        } catch (Exception e) {
            throw failures.explain(e);
        }
    }

    /** Logs in, and fails unless some table matches. A MongoDB collection may be yet to come. */
    int countTables() throws IOException {
        try {
            return inOwnLoader(() -> {
                BaseSourceConnector connector = connector();
                String problems = problems(connector.validate(properties).configValues());
                if (!problems.isEmpty()) {
                    throw new IOException(problems);
                }
                if (config.connector() == Connector.POSTGRESQL) {
                    try (PostgresSlot slot = new PostgresSlot(config, properties)) {
                        slot.checkTables();
                        slot.checkPublication(requireNonNull(properties.get("publication.name")));
                    }
                }
                if (config.connector() == Connector.MYSQL || config.connector() == Connector.MARIADB) {
                    listBinaryLogs(connector);
                }
                List<String> found = connector.getMatchingCollections(Configuration.from(properties)).stream()
                        .map(DataCollectionId::identifier)
                        .toList();
                List<String> unmatched = TableFilter.unmatched(config.tables(), found);
                if (!unmatched.isEmpty()
                        && config.connector() != Connector.MONGODB) { // A collection begins with its first document.
                    throw new Remote.Trouble("no table that this user can see matches " + unmatched
                            + ". Check the names. " + failures.grant());
                }
                return found.size();
            });
        } catch (Exception e) {
            throw failures.explain(e);
        }
    }

    /** Fails if the user may not see the binary log. Only the connector's own connection has all of its TLS settings. */
    private void listBinaryLogs(BaseSourceConnector connector) throws ReflectiveOperationException, SQLException {
        Configuration settings = Configuration.from(properties);
        Method configure = connector.getClass().getDeclaredMethod("createConnectorConfig", Configuration.class);
        Method connect = connector
                .getClass()
                .getDeclaredMethod("createConnection", Configuration.class, configure.getReturnType());
        configure.setAccessible(true);
        connect.setAccessible(true);
        try (JdbcConnection connection =
                (JdbcConnection) connect.invoke(connector, settings, configure.invoke(connector, settings))) {
            connection.execute("SHOW BINARY LOGS");
        }
    }

    private BaseSourceConnector connector() throws ReflectiveOperationException {
        return Class.forName(config.connector().className)
                .asSubclass(BaseSourceConnector.class)
                .getConstructor()
                .newInstance();
    }

    private static String problems(Collection<?> results) {
        return results.stream()
                .map(ConfigValue.class::cast)
                .flatMap(result -> result.errorMessages().stream())
                .distinct()
                .collect(Collectors.joining(" "));
    }

    /** Debezium finds its services through the thread's class loader. */
    private static <T> T inOwnLoader(Callable<T> work) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        thread.setContextClassLoader(Checks.class.getClassLoader());
        try {
            return work.call();
        } finally {
            thread.setContextClassLoader(outer);
        }
    }
}
