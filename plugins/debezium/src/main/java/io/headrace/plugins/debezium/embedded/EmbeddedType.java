package io.headrace.plugins.debezium.embedded;

import io.headrace.engine.config.Described;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.io.IOException;
import java.sql.Driver;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** The {@code debezium} source within one connector's class loader. */
public final class EmbeddedType extends Described<DebeziumConfig> implements PollingType<DebeziumConfig> {
    /** Drivers that log past SLF4J. A logger keeps its level only while something refers to it. */
    private static final List<Logger> DRIVER_LOGS = Stream.of("com.github.shyiko", "com.microsoft.sqlserver")
            .map(Logger::getLogger)
            .toList();

    public EmbeddedType() {
        super("debezium", DebeziumConfig.class, "Runs the connector that this class loader has.");
        DRIVER_LOGS.forEach(log -> log.setLevel(Level.OFF));
        // A driver registers itself as it is loaded. DriverManager does not look in this class loader.
        ServiceLoader.load(Driver.class, EmbeddedType.class.getClassLoader()).forEach(driver -> {});
    }

    @Override
    public void verify(DebeziumConfig config) {
        new Checks(config, "check").requireValidSettings();
    }

    @Override
    public Optional<String> probe(DebeziumConfig config) throws IOException {
        Checks checks = new Checks(config, "check");
        checks.prepare();
        int count = checks.countTables();
        return Optional.of("logged in, and found " + count + (count == 1 ? " table" : " tables")
                + ". Reading the log was not tried");
    }

    @Override
    public Source create(DebeziumConfig config, Inlet inlet) throws IOException {
        return new DebeziumSource(config, inlet);
    }
}
