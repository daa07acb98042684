package io.headrace.plugins.debezium;

import io.headrace.engine.config.Described;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import java.io.IOException;
import java.util.Optional;

/** {@code type: debezium}. It passes each call to the class loader of the connector that the config names. */
public final class DebeziumType extends Described<DebeziumConfig> implements PollingType<DebeziumConfig> {
    public DebeziumType() {
        super(
                "debezium",
                DebeziumConfig.class,
                "Captures the changes of Oracle, SQL Server, Db2, Informix, MongoDB and others with Debezium's connectors.");
    }

    @Override
    public void verify(DebeziumConfig config) {
        ConnectorJars.load(config.connector()).verify(config);
    }

    @Override
    public Optional<String> probe(DebeziumConfig config) throws IOException {
        return ConnectorJars.load(config.connector()).probe(config);
    }

    @Override
    public Source create(DebeziumConfig config, Inlet inlet) throws IOException {
        return ConnectorJars.load(config.connector()).create(config, inlet);
    }
}
