package io.headrace.plugins.debezium;

import io.headrace.engine.source.PollingType;
import io.headrace.kit.Libraries;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Loads a connector's jars on first use. Debezium looks for a connector only in its own class loader, so each connector
 * has one loader with the engine, the connector, and a copy of this plugin's package {@code embedded}.
 */
final class ConnectorJars {
    private static final String EMBEDDED = ConnectorJars.class.getPackageName() + ".embedded.";

    /** Debezium logs to an SLF4J of its own that discards everything, since the Informix connector logs its password. */
    private static final boolean SHOWS_LOG = Boolean.getBoolean("headrace.debezium.log");

    private static final Map<Connector, String> DRIVERS = Map.of(
            Connector.DB2, "com.ibm.db2.jcc.DB2Driver",
            Connector.INFORMIX, "com.informix.jdbc.IfxDriver");

    private static final Map<Connector, PollingType<DebeziumConfig>> LOADED = new EnumMap<>(Connector.class);

    /** Shows a connector the server's classes that a plugin may use, and IBM's drivers from the folder {@code drivers}. */
    private static final class Shared extends ClassLoader {
        Shared() {
            super(getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.startsWith("com.ibm.") || name.startsWith("com.informix.")) {
                return Libraries.class.getClassLoader().loadClass(name);
            }
            boolean isShared = name.startsWith("org.slf4j.")
                    ? SHOWS_LOG
                    : Stream.of("io.headrace.", "org.agrona.").anyMatch(name::startsWith);
            if (!isShared || name.startsWith(EMBEDDED)) {
                throw new ClassNotFoundException(name);
            }
            return ConnectorJars.class.getClassLoader().loadClass(name);
        }
    }

    private ConnectorJars() {}

    /** Throws an {@link IllegalArgumentException} that says how to get the jars that are missing. */
    static synchronized PollingType<DebeziumConfig> load(Connector connector) {
        return LOADED.computeIfAbsent(connector, ConnectorJars::open);
    }

    @SuppressWarnings("unchecked") // The class is named here, and is such a type.
    private static PollingType<DebeziumConfig> open(Connector connector) {
        String plugin = "debezium-" + connector.word();
        // DriverManager looks for drivers once, in the class loader of the first thread that uses it. If that were one
        // of Debezium's threads, the other database sources and targets would have no drivers.
        DriverManager.getDrivers();
        ClassLoader shared = new Shared();
        requireDriver(connector, shared);
        URLClassLoader gathered = (URLClassLoader) Libraries.installed().load(plugin, shared);
        List<URL> jars = new ArrayList<>(List.of(gathered.getURLs()));
        jars.add(ConnectorJars.class.getProtectionDomain().getCodeSource().getLocation());
        try {
            return (PollingType<DebeziumConfig>) new URLClassLoader(plugin, jars.toArray(URL[]::new), shared)
                    .loadClass(EMBEDDED + "EmbeddedType")
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new IllegalArgumentException(
                    "the plugin " + plugin + " cannot be loaded: " + e + ". Remove its jars, and add it again.", e);
        }
    }

    private static void requireDriver(Connector connector, ClassLoader shared) {
        String driver = DRIVERS.get(connector);
        try {
            if (driver != null) {
                shared.loadClass(driver);
            }
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(
                    "the " + connector.word() + " connector needs IBM's JDBC driver, which Headrace does not fetch. Put"
                            + " the jar that has " + driver + " in a folder named drivers beside bin.",
                    e);
        }
    }
}
